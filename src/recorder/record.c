/* Encodes a record's fields. Every record is far smaller than the buffer, or checks for room. */
#include <string.h>

#include "base/varint.h"
#include "recorder/state.h"

#define CUT_MARK "..."

enum {
    BYTES_MAX = 4096,
};

void sl_record_number(sl_record *record, uint64_t value)
{
    record->size = (size_t)(sl_varint_put(record->payload + record->size, value) - record->payload);
}

void sl_record_signed(sl_record *record, int64_t value)
{
    sl_record_number(record, sl_zigzag(value));
}

void sl_record_bytes(sl_record *record, const char *bytes, size_t size)
{
    size_t kept = size < BYTES_MAX ? size : BYTES_MAX;
    sl_record_number(record, kept);
    if (kept)
        memcpy(record->payload + record->size, bytes, kept);
    record->size += kept;
    if (kept < size)
        memcpy(record->payload + record->size - strlen(CUT_MARK), CUT_MARK, sizeof CUT_MARK - 1);
}

/*  | size | bytes | size | encoding |    An empty encoding is UTF-8. */
void sl_record_text(sl_record *record, sl_text text)
{
    sl_record_bytes(record, text.bytes, text.size);
    sl_record_bytes(record, text.encoding, text.encoding ? strnlen(text.encoding, 64) : 0);
}

sl_text sl_text_of(const char *string)
{
    return (sl_text){string, strlen(string), NULL};
}
