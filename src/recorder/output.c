#include "recorder/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"
#include "base/varint.h"
#include "format/format.h"
#include "launch/file_name.h"

/* Returns EEXIST if the file is another process's to keep. */
static int take_over(int fd, const char *path, const uint8_t *header)
{
    struct stat status;
    uint8_t found[SL_HEADER_SIZE] = {0};
    if (fstat(fd, &status) != 0)
        return errno;
    if (S_ISCHR(status.st_mode))
        return 0;
    /* A write to a pipe can block the program, or kill it. */
    if (!S_ISREG(status.st_mode))
        return ESPIPE;
    if (!sl_os_file_lock(fd))
        return EEXIST;
    if (pread(fd, found, sizeof found, 0) == sizeof found && !memcmp(found, header, sizeof found))
        return EEXIST;
    /* With its name left out, `-o app.rb` would destroy the program. */
    const char *dot = strrchr(path, '.');
    if (status.st_size > 0 && memcmp(found, header, SL_MAGIC_SIZE) != 0 &&
        !(dot && strcmp(dot, ".slot") == 0))
        return SL_OUTPUT_IS_FOREIGN;
    if (sl_os_file_size_limit() < SL_HEADER_SIZE)
        return EFBIG;
    /* Some file systems have no modes, and that is no reason to record nothing. */
    fchmod(fd, S_IRUSR | S_IWUSR);
    return status.st_size == 0 || ftruncate(fd, 0) == 0 ? 0 : errno;
}

static int claim(sl_output *output, bool may_overwrite, uint64_t run)
{
    uint8_t header[SL_HEADER_SIZE] = SL_FORMAT_MAGIC;
    sl_fixed_put(header + SL_VERSION_OFFSET, SL_FORMAT_VERSION, sizeof(uint32_t));
    sl_fixed_put(header + SL_RUN_OFFSET, run, sizeof run);
    int flags = O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | (may_overwrite ? 0 : O_EXCL);
    int fd = open(output->path, flags, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return errno;
    int error = take_over(fd, output->path, header);
    if (!error)
        error = sl_os_write_all(fd, header, SL_HEADER_SIZE);
    if (error) {
        close(fd);
        return error;
    }
    output->fd = sl_os_move_fd_away(fd);
    return 0;
}

int sl_output_claim_piece(sl_output *output, uint64_t run)
{
    /* It can be left from a process that had this name before. */
    unlink(output->path);
    return claim(output, false, run);
}

int sl_output_claim(sl_output *output, const char *pattern, uint64_t run)
{
    int error = EEXIST;
    for (unsigned attempt = 0; error == EEXIST && attempt < SL_FILE_NAME_ATTEMPTS; attempt++) {
        if (!sl_file_name(output->path, pattern, attempt))
            return ENAMETOOLONG;
        bool may_overwrite = sl_file_name_may_replace(pattern, attempt);
        error = claim(output, may_overwrite, run);
        /* A worker that has dropped its privileges can't open its parent's file. */
        if (error == EACCES && may_overwrite && access(output->path, F_OK) == 0)
            error = EEXIST;
    }
    return error;
}
