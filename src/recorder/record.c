#include "recorder/record.h"

#include <string.h>
#include <strings.h>

#include "base/characters.h"
#include "base/varint.h"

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

static void append(sl_record *record, const char *bytes, size_t size)
{
    if (bytes)
        memcpy(record->payload + record->size, bytes, size);
    record->size += size;
}

/* In UTF-16 and UTF-32 the mark's bytes would be no dots, so there is none. */
static void put_cut(sl_record *record, sl_text text)
{
    bool is_wide = text.encoding && (strncasecmp(text.encoding, "UTF-16", 6) == 0 ||
                                     strncasecmp(text.encoding, "UTF-32", 6) == 0);
    size_t mark_size = text.size > BYTES_MAX && !is_wide ? strlen(CUT_MARK) : 0;
    size_t kept = sl_fitting_size(text.bytes, text.size, text.encoding, BYTES_MAX - mark_size);
    sl_record_number(record, kept + mark_size);
    append(record, text.bytes, kept);
    append(record, CUT_MARK, mark_size);
}

void sl_record_bytes(sl_record *record, const char *bytes, size_t size)
{
    put_cut(record, (sl_text){bytes, size, NULL});
}

/*  | size | bytes | size | encoding |    An empty encoding is UTF-8. */
void sl_record_text(sl_record *record, sl_text text)
{
    put_cut(record, text);
    sl_record_bytes(record, text.encoding, text.encoding ? strnlen(text.encoding, 64) : 0);
}

sl_text sl_text_of(const char *string)
{
    return (sl_text){string, strlen(string), NULL};
}
