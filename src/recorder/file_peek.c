#include "recorder/file_peek.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"
#include "base/varint.h"
#include "format/format.h"

enum {
    /* Enough for the records that every recording and piece begins with. */
    HEAD_SIZE = 512,
    TAIL_SIZE = 64,
};

typedef struct {
    const uint8_t *at;
    const uint8_t *end;
} span;

static uint64_t take_number(span *bytes)
{
    uint64_t value = 0;
    sl_varint_get(&bytes->at, bytes->end, &value);
    return value;
}

/* Takes a size and that many bytes, or those that there are. */
static span take_span(span *bytes)
{
    uint64_t size = take_number(bytes);
    span part = {bytes->at,
                 size < (size_t)(bytes->end - bytes->at) ? bytes->at + size : bytes->end};
    bytes->at = part.end;
    return part;
}

static void take_text(span *bytes, char *text, size_t capacity)
{
    span part = take_span(bytes);
    snprintf(text, capacity, "%.*s", (int)(part.end - part.at), (const char *)part.at);
    take_span(bytes); /* its encoding */
}

static void read_records(span bytes, sl_file_peek *info)
{
    while (bytes.at < bytes.end && *bytes.at != SL_TAG_NONE) {
        uint8_t tag = *bytes.at++;
        span fields = take_span(&bytes);
        if (tag == SL_TAG_PROCESS) {
            info->pid = take_number(&fields);
            take_number(&fields);
            info->start_unix_ns = take_number(&fields);
        } else if (tag == SL_TAG_PIECE) {
            info->piece = (unsigned)take_number(&fields);
        } else if (tag == SL_TAG_PROPERTY) {
            char key[sizeof SL_OUTPUT_PROPERTY + 1];
            take_text(&fields, key, sizeof key);
            if (strcmp(key, SL_OUTPUT_PROPERTY) == 0)
                take_text(&fields, info->output, sizeof info->output);
        }
    }
}

/* A file that was closed is trimmed to its end record. One that was not ends in zeroes. */
static bool has_end(int fd, off_t file_size)
{
    uint8_t tail[TAIL_SIZE];
    ssize_t size = pread(fd, tail, TAIL_SIZE, file_size > TAIL_SIZE ? file_size - TAIL_SIZE : 0);
    for (ssize_t at = 0; at + 2 < size; at++) {
        if (tail[at] == SL_TAG_END && tail[at + 1] == size - at - 2)
            return true;
    }
    return false;
}

sl_file_peek sl_file_peek_of(int fd)
{
    sl_file_peek info = {0};
    uint8_t head[HEAD_SIZE] = {0};
    struct stat status;
    ssize_t size = pread(fd, head, sizeof head, 0);
    if (size < SL_MAGIC_SIZE || memcmp(head, SL_FORMAT_MAGIC, SL_MAGIC_SIZE) != 0)
        return info;
    info.is_recording = true;
    info.is_locked = sl_os_file_is_locked(fd);
    info.has_end = fstat(fd, &status) == 0 && has_end(fd, status.st_size);
    memcpy(&info.run, head + SL_RUN_OFFSET, sizeof info.run);
    read_records((span){head + SL_HEADER_SIZE, head + size}, &info);
    return info;
}

sl_file_peek sl_file_peek_at(const char *path)
{
    struct stat status;
    bool is_file = lstat(path, &status) == 0 && S_ISREG(status.st_mode);
    int fd = is_file ? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK) : -1;
    if (fd < 0)
        return (sl_file_peek){0};
    sl_file_peek info = sl_file_peek_of(fd);
    close(fd);
    return info;
}
