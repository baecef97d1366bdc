#include "heap_graph/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"
#include "util/alloc.h"
#include "util/progress.h"

enum {
    READ_SIZE = 1 << 18,
};

#if SL_HAVE_ZLIB

#include <zlib.h>

static void open_stream(sl_input *input)
{
    input->stream = sl_need(gzdopen(input->fd, "rb"));
    gzbuffer(input->stream, READ_SIZE / 4);
}

static size_t read_stream(sl_input *input, void *into)
{
    int size = gzread(input->stream, into, READ_SIZE);
    int error = Z_OK;
    gzerror(input->stream, &error);
    input->is_cut |= error == Z_BUF_ERROR;
    if (size < 0)
        input->error = error == Z_ERRNO ? strerror(errno) : "its gzip data is damaged";
    return size < 0 ? 0 : (size_t)size;
}

static void close_stream(sl_input *input)
{
    gzclose(input->stream);
}

#else

static void open_stream(sl_input *input)
{
    input->stream = sl_need(fdopen(input->fd, "rb"));
}

static size_t read_stream(sl_input *input, void *into)
{
    size_t size = fread(into, 1, READ_SIZE, input->stream);
    if (ferror(input->stream))
        input->error = strerror(errno);
    else if (input->bytes.count == READ_SIZE && memcmp(into, "\x1f\x8b", 2) == 0)
        input->error = "gzip needs zlib: apt-get install zlib1g-dev, then install Slotlight again";
    return input->error ? 0 : size;
}

static void close_stream(sl_input *input)
{
    fclose(input->stream);
}

#endif

sl_input sl_input_open(const char *path)
{
    sl_input input = {SL_VECTOR_OF(char), path, .fd = open(path, O_RDONLY | O_CLOEXEC)};
    if (input.fd < 0) {
        input.error = strerror(errno);
        return input;
    }
    struct stat status;
    input.size = fstat(input.fd, &status) == 0 ? (uint64_t)status.st_size : 0;
    sl_memory_cap_note_input(input.size);
    input.is_being_written = sl_os_file_is_locked(input.fd);
    open_stream(&input);
    return input;
}

bool sl_input_read(sl_input *input)
{
    if (input->error)
        return false;
    size_t size = read_stream(input, sl_need(sl_vector_extend(&input->bytes, READ_SIZE)));
    input->bytes.count -= READ_SIZE - size;
    /* A pipe has no size, so there the bytes count as they come out of gzip. */
    if (!input->size)
        sl_memory_cap_note_input(size);
    sl_progress_show("Reading", (uint64_t)lseek(input->fd, 0, SEEK_CUR), input->size);
    return size > 0;
}

void sl_input_close(sl_input *input)
{
    if (input->stream)
        close_stream(input);
    sl_vector_free(&input->bytes);
}
