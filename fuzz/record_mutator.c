/* Changes one record of a recording and keeps the others whole. A reader stops at the first bad
 * size, so changes to plain bytes would seldom get far. */
#include <stdbool.h>
#include <string.h>

#include "base/compiler.h"
#include "base/varint.h"
#include "harness.h"
#include "reader/fields.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);

enum {
    PAYLOAD_MAX = 4096,
    TAG_COUNT = 64,
};

typedef struct {
    size_t start; /* in the file */
    size_t end;
    uint8_t tag;
    size_t size;
    uint8_t payload[PAYLOAD_MAX + SL_VARINT_MAX];
} record;

static unsigned below(unsigned *seed, size_t limit)
{
    return (unsigned)rand_r(seed) % (unsigned)limit;
}

/* Each tag is as likely as any other, however many records have it. */
static bool pick_record(record *picked, const uint8_t *bytes, size_t size, unsigned *seed)
{
    unsigned wanted = below(seed, TAG_COUNT);
    unsigned nearest = TAG_COUNT;
    unsigned seen = 0;
    sl_fields rest = {bytes + SL_HEADER_SIZE, bytes + size, false};
    sl_fields fields;
    sl_tag tag = SL_TAG_NONE;
    for (const uint8_t *at = rest.at; (tag = sl_fields_record(&rest, &fields)); at = rest.at) {
        unsigned distance = (tag - wanted) % TAG_COUNT;
        if (distance > nearest || fields.end - fields.at > PAYLOAD_MAX)
            continue;
        seen = distance < nearest ? 1 : seen + 1;
        nearest = distance;
        if (below(seed, seen) == 0) {
            picked->start = (size_t)(at - bytes);
            picked->end = (size_t)(rest.at - bytes);
            picked->tag = (uint8_t)tag;
            picked->size = (size_t)(fields.end - fields.at);
            memcpy(picked->payload, fields.at, picked->size);
        }
    }
    return seen > 0;
}

/* To 0, or to within 1 of a power of two. */
static void replace_number(record *changed, unsigned *seed)
{
    const uint8_t *end = changed->payload + changed->size;
    uint8_t *start = changed->payload + below(seed, changed->size + 1);
    while (start > changed->payload && start[-1] & 0x80)
        start--;
    const uint8_t *after = start;
    uint64_t number = 0;
    if (!sl_varint_get(&after, end, &number))
        after = end;
    unsigned power = below(seed, 72);
    number = (power < 64 ? UINT64_C(1) << power : 0) + below(seed, 3) - 1;
    uint8_t encoded[SL_VARINT_MAX];
    size_t size = (size_t)(sl_varint_put(encoded, number) - encoded);
    memmove(start + size, after, (size_t)(end - after));
    memcpy(start, encoded, size);
    changed->size += size - (size_t)(after - start);
}

/* Puts `copies` of the record in its place. */
static size_t splice(uint8_t *bytes, size_t size, size_t capacity, const record *changed,
                     size_t copies)
{
    uint8_t head[1 + SL_VARINT_MAX] = {changed->tag};
    size_t head_size = (size_t)(sl_varint_put(head + 1, changed->size) - head);
    size_t new_end = changed->start + copies * (head_size + changed->size);
    if (new_end + size - changed->end > capacity)
        return size;
    memmove(bytes + new_end, bytes + changed->end, size - changed->end);
    for (size_t at = changed->start; at < new_end; at += head_size + changed->size) {
        memcpy(bytes + at, head, head_size);
        memcpy(bytes + at + head_size, changed->payload, changed->size);
    }
    return new_end + size - changed->end;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed)
{
    static record changed;
    static record elsewhere;
    unsigned way = below(&seed, 12);
    if (way == 0 || size <= SL_HEADER_SIZE || !pick_record(&changed, bytes, size, &seed))
        return LLVMFuzzerMutate(bytes, size, capacity);
    size_t copies = 1;
    if (way == 1) {
        bytes[SL_RUN_OFFSET] = (uint8_t)below(&seed, 256);
    } else if (way == 2) {
        copies = below(&seed, 2) ? 0 : 1U << below(&seed, 9);
    } else if (way == 3 && pick_record(&elsewhere, bytes, size, &seed)) {
        changed.start = changed.end = elsewhere.start;
    } else if (way < 7) {
        changed.size = LLVMFuzzerMutate(changed.payload, changed.size, PAYLOAD_MAX);
    } else {
        replace_number(&changed, &seed);
    }
    return splice(bytes, size, capacity, &changed, copies);
}
