/* A file that GC::Tracer writes from inside hooks. Nothing is buffered, so no fork repeats a write
 * and no exit loses one. Functions return 0 or an errno. */
#ifndef SL_RUBY_GC_TRACER_FILE_H
#define SL_RUBY_GC_TRACER_FILE_H

#include <stddef.h>
#include <sys/types.h>

typedef struct {
    int fd;
    dev_t device;
    ino_t inode;
} sl_tracer_file;

/* Opens and empties a file. With a NULL path it is stderr, wherever the program points that. */
int sl_tracer_file_open(sl_tracer_file *file, const char *path);

/* Appends in one piece, so that threads and forked children can share the file. */
int sl_tracer_file_write(const sl_tracer_file *file, const void *bytes, size_t size);

int sl_tracer_file_close(const sl_tracer_file *file);

#endif
