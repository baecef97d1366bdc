#include "cli/output_file.h"

#include <errno.h>

#include "reader/recording.h"
#include "util/errors.h"

FILE *sl_output_file_open(const char *path)
{
    if (strcmp(path, "-") == 0)
        return stdout;
    sl_recording existing;
    sl_recording_peek(&existing, path);
    bool is_recording = existing.pid != 0;
    sl_recording_free(&existing);
    FILE *out = is_recording ? NULL : fopen(path, "we");
    if (!out)
        sl_say("cannot write %s: %s", path, is_recording ? "it is a recording" : strerror(errno));
    return out;
}

bool sl_output_file_close(FILE *out, const char *path)
{
    bool is_saved = !ferror(out);
    /* main flushes standard output, and says what went wrong with it. */
    if (out == stdout)
        return is_saved;
    is_saved &= fclose(out) == 0;
    return is_saved || SL_FAIL("cannot write %s: %s", path, strerror(errno));
}

bool sl_output_file_write(const char *path, const char *bytes, size_t size)
{
    FILE *out = sl_output_file_open(path);
    if (out)
        fwrite(bytes, 1, size, out);
    return out && sl_output_file_close(out, path);
}
