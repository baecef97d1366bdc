/* Splits untrusted bytes into records, and a record into fields. A field that is missing or out
 * of range makes the record invalid and reads as 0, so a parser checks once, at the end. */
#ifndef SL_READER_FIELDS_H
#define SL_READER_FIELDS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/varint.h"
#include "format/format.h"

typedef struct {
    const uint8_t *at;
    const uint8_t *end;
    bool is_invalid;
} sl_fields;

/* Takes the next record off `file`. Returns SL_TAG_NONE, and leaves `file` as it was, at a zero
 * tail or where no whole record is left. */
sl_tag sl_fields_record(sl_fields *file, sl_fields *record);

/* Most numbers are one byte, and each pass over a recording reads them all. */
static inline uint64_t sl_fields_number(sl_fields *fields)
{
    uint64_t value = 0;
    if (fields->at < fields->end && *fields->at < 0x80)
        value = *fields->at++;
    else
        fields->is_invalid |= !sl_varint_get(&fields->at, fields->end, &value);
    return fields->is_invalid ? 0 : value;
}

static inline int64_t sl_fields_signed(sl_fields *fields)
{
    return sl_unzigzag(sl_fields_number(fields));
}

/* Reads a number from `least` to `most`, which is at most UINT32_MAX. */
uint32_t sl_fields_within(sl_fields *fields, uint64_t least, uint64_t most);

/* Reads text, and returns it as UTF-8, which the caller frees. */
char *sl_fields_text(sl_fields *fields);

#endif
