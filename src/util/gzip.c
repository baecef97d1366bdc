#include "util/gzip.h"

#include "util/alloc.h"

#if SL_HAVE_ZLIB

#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
    CHUNK = 1 << 16,
};

sl_vector sl_gzip(const void *bytes, size_t size)
{
    z_stream stream = {.next_in = bytes};
    int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                              MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY);
    sl_need_id(status == Z_OK);
    sl_vector packed = SL_VECTOR_OF(uint8_t);
    while (status != Z_STREAM_END) {
        size_t left = size - stream.total_in;
        stream.avail_in = left < CHUNK ? (uInt)left : CHUNK;
        stream.next_out = sl_need(sl_vector_extend(&packed, CHUNK));
        stream.avail_out = CHUNK;
        status = deflate(&stream, left <= CHUNK ? Z_FINISH : Z_NO_FLUSH);
        packed.count -= stream.avail_out;
    }
    deflateEnd(&stream);
    return packed;
}

#else

sl_vector sl_gzip(const void *bytes, size_t size)
{
    (void)bytes, (void)size;
    abort();
}

#endif
