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
    READ_SIZE = 1 << 20,
    BUFFER_SIZE = 1 << 16,
};

typedef struct sl_input_part {
    bool is_read;
    bool is_cut;
    const char *error;
    uint64_t end; /* in the file */
    size_t size;
    char bytes[READ_SIZE];
} part;

#if SL_HAVE_ZLIB

#include <zlib.h>

static void open_stream(sl_input *input)
{
    input->stream = sl_need(gzdopen(input->fd, "rb"));
    gzbuffer(input->stream, BUFFER_SIZE);
}

static void read_stream(void *stream, part *into, unsigned wanted)
{
    int size = gzread(stream, into->bytes, wanted);
    int error = Z_OK;
    gzerror(stream, &error);
    into->is_cut = error == Z_BUF_ERROR;
    if (size < 0)
        into->error = error == Z_ERRNO ? strerror(errno) : "its gzip data is damaged";
    into->size = size < 0 ? 0 : (size_t)size;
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

static void read_stream(void *stream, part *into, unsigned wanted)
{
    bool is_first = into->size == 0;
    size_t size = fread(into->bytes, 1, wanted, stream);
    if (ferror(stream))
        into->error = strerror(errno);
    else if (is_first && size >= 2 && memcmp(into->bytes, "\x1f\x8b", 2) == 0)
        into->error = "gzip needs zlib: apt-get install zlib1g-dev, then install Slotlight again";
    into->size = into->error ? 0 : size;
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
    input.next = sl_zeroed(1, sizeof *input.next);
    open_stream(&input);
    return input;
}

/* A pipe is read in smaller parts, so that its progress shows. */
static void read_next(void *context)
{
    const sl_input *input = context;
    read_stream(input->stream, input->next, input->size ? READ_SIZE : READ_SIZE / 4);
    input->next->end = (uint64_t)lseek(input->fd, 0, SEEK_CUR);
    input->next->is_read = true;
}

bool sl_input_read(sl_input *input)
{
    if (input->error)
        return false;
    part *next = input->next;
    sl_task_wait(&input->task);
    if (!next->is_read)
        read_next(input);
    size_t size = next->size;
    memcpy(sl_need(sl_vector_extend(&input->bytes, size)), next->bytes, size);
    input->is_cut |= next->is_cut;
    input->error = next->error;
    next->is_read = false;
    /* A pipe has no size, so there the bytes count as they come out of gzip. */
    if (!input->size)
        sl_memory_cap_note_input(size);
    sl_progress_show("Reading", next->end, input->size);
    if (input->size && size == READ_SIZE)
        sl_task_start(&input->task, read_next, input);
    return size > 0;
}

void sl_input_close(sl_input *input)
{
    sl_task_wait(&input->task);
    if (input->stream)
        close_stream(input);
    free(input->next);
    sl_vector_free(&input->bytes);
}
