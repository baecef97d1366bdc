#include "util/gzip.h"

#include "util/alloc.h"

#if SL_HAVE_ZLIB

#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
    CHUNK = 1 << 16,
};

struct sl_gzip_stream {
    z_stream stream;
    sl_vector packed;
};

sl_gzip_stream *sl_gzip_begin(void)
{
    sl_gzip_stream *gzip = sl_zeroed(1, sizeof *gzip);
    gzip->packed = SL_VECTOR_OF(uint8_t);
    sl_need_id(deflateInit2(&gzip->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                            MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK);
    return gzip;
}

static int compress_some(sl_gzip_stream *gzip, int flush)
{
    gzip->stream.next_out = sl_need(sl_vector_extend(&gzip->packed, CHUNK));
    gzip->stream.avail_out = CHUNK;
    int status = deflate(&gzip->stream, flush);
    gzip->packed.count -= gzip->stream.avail_out;
    return status;
}

void sl_gzip_add(sl_gzip_stream *gzip, const void *bytes, size_t size)
{
    gzip->stream.next_in = bytes;
    while (size > 0) {
        uInt offered = gzip->stream.avail_in = (uInt)sl_lesser_of(size, UINT32_MAX);
        compress_some(gzip, Z_NO_FLUSH);
        size -= offered - gzip->stream.avail_in;
    }
}

sl_vector sl_gzip_end(sl_gzip_stream *gzip)
{
    while (compress_some(gzip, Z_FINISH) != Z_STREAM_END)
        continue;
    deflateEnd(&gzip->stream);
    sl_vector packed = gzip->packed;
    free(gzip);
    return packed;
}

#else

sl_gzip_stream *sl_gzip_begin(void)
{
    abort();
}

void sl_gzip_add(SL_UNUSED sl_gzip_stream *gzip, SL_UNUSED const void *bytes, SL_UNUSED size_t size)
{
}

sl_vector sl_gzip_end(SL_UNUSED sl_gzip_stream *gzip)
{
    abort();
}

#endif

sl_vector sl_gzip(const void *bytes, size_t size)
{
    sl_gzip_stream *gzip = sl_gzip_begin();
    sl_gzip_add(gzip, bytes, size);
    return sl_gzip_end(gzip);
}
