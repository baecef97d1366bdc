#include "export/protobuf.h"

#include <string.h>

#include "base/varint.h"
#include "util/alloc.h"

enum {
    WIRE_BITS = 3,
    WIRE_SIZED = 2,
};

static void put_raw(sl_vector *out, const void *bytes, size_t size)
{
    if (size > 0)
        memcpy(sl_need(sl_vector_extend(out, size)), bytes, size);
}

void sl_proto_varint(sl_vector *out, uint64_t value)
{
    uint8_t bytes[SL_VARINT_MAX];
    put_raw(out, bytes, (size_t)(sl_varint_put(bytes, value) - bytes));
}

void sl_proto_number(sl_vector *out, unsigned field, uint64_t value)
{
    sl_proto_varint(out, field << WIRE_BITS);
    sl_proto_varint(out, value);
}

static void put_sized(sl_vector *out, unsigned field, const void *bytes, size_t size)
{
    sl_proto_varint(out, field << WIRE_BITS | WIRE_SIZED);
    sl_proto_varint(out, size);
    put_raw(out, bytes, size);
}

void sl_proto_string(sl_vector *out, unsigned field, const char *text)
{
    put_sized(out, field, text, strlen(text));
}

void sl_proto_nest(sl_vector *out, unsigned field, sl_vector *inner)
{
    put_sized(out, field, inner->items, inner->count);
    inner->count = 0;
}
