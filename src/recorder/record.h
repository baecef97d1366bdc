/* Encodes a record's fields into a buffer. Every record is far smaller than that, or checks for
 * room. Not thread-safe. */
#ifndef SL_RECORDER_RECORD_H
#define SL_RECORDER_RECORD_H

#include "recorder/sink.h"
#include "slotlight/recorder.h"

typedef struct {
    size_t size;
    uint8_t payload[SL_PAYLOAD_MAX];
} sl_record;

void sl_record_number(sl_record *record, uint64_t value);
void sl_record_signed(sl_record *record, int64_t value);
void sl_record_bytes(sl_record *record, const char *bytes, size_t size);
void sl_record_text(sl_record *record, sl_text text);
sl_text sl_text_of(const char *string);

static inline bool sl_text_is_valid(sl_text text)
{
    return text.bytes || text.size == 0;
}

#endif
