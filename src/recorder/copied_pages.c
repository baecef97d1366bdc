#include "recorder/copied_pages.h"

#include <errno.h>

#include "base/hash.h"
#include "base/varint.h"
#include "recorder/recorder.h"

typedef enum {
    /* Causes. A page has the first of these that applies to anything on it. */
    BY_WRITES,
    BY_NEW_OBJECTS,
    BY_GC,
    BY_CACHES,
    BY_MALLOC,
    BY_OTHERS,
    BY_PROFILER,
    UNCHANGED,

    /* What stands in for the class of memory that is no object's. */
    OF_MALLOC,
    OF_STACK,
    OF_LIBRARY,
    OF_CODE,
    OF_FREE_SLOTS,
    OF_GC,
    OF_CACHES,
    OF_PROFILER,
    OF_UNKNOWN,
} word;

static const char *const texts[SL_COPY_WORDS_MAX] = {
    [BY_WRITES] = SL_COPIED_BY_WRITES,
    [BY_NEW_OBJECTS] = SL_COPIED_BY_NEW_OBJECTS,
    [BY_GC] = SL_COPIED_BY_GC,
    [BY_CACHES] = "inline caches",
    [BY_MALLOC] = "malloc",
    [BY_OTHERS] = "other",
    [BY_PROFILER] = "Slotlight",
    [OF_MALLOC] = "(other blocks)",
    [OF_STACK] = "(stack)",
    [OF_LIBRARY] = "(libraries' variables)",
    [OF_CODE] = "(JIT code)",
    [OF_FREE_SLOTS] = "(free slots)",
    [OF_GC] = "(GC bitmaps)",
    [OF_CACHES] = "(inline caches)",
    [OF_PROFILER] = "(Slotlight)",
    [OF_UNKNOWN] = "(not identified)",
};

enum {
    ROW_SIZE_MAX = 5 * SL_VARINT_MAX,
    /* A class's bytes go to its stacks in steps of about this part of a page, to bound the rows. */
    STEPS_IN_PAGE = 2,
};

typedef struct {
    uint32_t cause;
    sl_name_id class_name;
    uint32_t stand_in; /* a word, if there is no class */
} group_key;

/* The bytes of one cause and class, in the sample. */
typedef struct {
    group_key key;
    double bytes;
    double tracked_bytes; /* each times its odds */
    double tracked_objects;
    double unplaced_bytes;
    sl_stack_id last_stack;
} group;

typedef struct {
    uint32_t group;
    sl_stack_id stack; /* the parent's */
} row_key;

typedef struct {
    row_key key;
    double bytes;
    sl_stack_id own_stack;
} row;

typedef struct summing summing;
struct summing {
    sl_recorder *recorder;
    sl_copy_writer *writer;
    const sl_page_owners *owners;
    const sl_page_sample *sample;
    void (*charge)(summing *sums, group *to, const sl_page_owner *owner, double bytes);
    sl_table groups;
    sl_table rows;
    uint64_t random;
    uint64_t
        live_words; /* these three are of the pages of slots that no write or compaction copied */
    uint64_t dead_words;
    uint64_t free_words;
    bool is_whole;
};

/* ---- Causes ---- */

/* A free slot's first word is 0, and a slot that has got another class has another object. */
static word cause_in_slot(const summing *sums, const sl_extent *slot)
{
    const sl_page_sample *sample = sums->sample;
    uint32_t changes = sl_page_sample_count_changes(sample, slot->first, slot->words);
    bool is_free = !sl_owner_of(sums->owners, slot)->class_name;
    if (changes == 0)
        return UNCHANGED;
    if (!slot->has_start)
        return slot->is_old && !slot->is_dead ? BY_WRITES : BY_OTHERS;
    if (!sample->hashes[slot->first])
        return BY_NEW_OBJECTS;
    bool has_other_class = slot->words < 2 || sl_word_is_in(sample->changed, slot->first + 1);
    bool has_only_aged = changes == 1 && sl_word_is_in(sample->aged, slot->first);
    return is_free || slot->is_dead || has_only_aged || (has_other_class && !slot->is_old)
               ? BY_GC
               : BY_WRITES;
}

/* A young owner that the parent did not track may be the child's own, with a buffer in memory that
 * was free. Then the block's start has changed, or most of it. */
static word cause_in_buffer(const summing *sums, const sl_extent *buffer)
{
    const sl_page_owner *owner = sl_owner_of(sums->owners, buffer);
    uint32_t changes = sl_page_sample_count_changes(sums->sample, buffer->first, buffer->words);
    if (changes == 0)
        return UNCHANGED;
    if (!owner->class_name)
        return BY_GC;
    bool is_inherited =
        buffer->is_old || owner->odds ||
        (!sums->writer->is_parent_exact && !buffer->has_start && changes < buffer->words / 4U);
    if (buffer->is_dead)
        return owner->odds ? BY_GC : BY_MALLOC;
    return is_inherited ? BY_WRITES : BY_MALLOC;
}

static bool was_compacted(const summing *sums, const sl_extent *extent)
{
    return sums->sample->pages[extent->first / sums->sample->page_words].was_compacted;
}

static word cause_in(const summing *sums, const sl_page_extents *page, const sl_extent *extent)
{
    word cause = page->are_slots ? cause_in_slot(sums, extent) : cause_in_buffer(sums, extent);
    return cause == BY_WRITES && was_compacted(sums, extent) ? BY_GC : cause;
}

/* ---- Charging ---- */

static void charge_to(summing *sums, group_key key, const sl_page_owner *owner, double bytes)
{
    group *to = sl_table_intern_entry(&sums->groups, &key);
    sums->is_whole &= to != NULL;
    if (to)
        sums->charge(sums, to, owner, bytes);
}

static void charge_page_to(summing *sums, word cause, word stand_in)
{
    charge_to(sums, (group_key){cause, 0, stand_in}, &(sl_page_owner){0}, sums->sample->page_size);
}

static bool was_free(const summing *sums, const sl_page_extents *page, const sl_extent *extent)
{
    return page->are_slots && (!sl_owner_of(sums->owners, extent)->class_name ||
                               (extent->has_start && !sums->sample->hashes[extent->first]));
}

/* New objects copy all that lies beside them. Any other cause is charged to what it changed. */
static bool is_charged(const summing *sums, const sl_page_extents *page, const sl_extent *extent,
                       word cause)
{
    return cause == BY_NEW_OBJECTS || cause_in(sums, page, extent) == cause;
}

static void charge_extents(summing *sums, const sl_page_extents *page, word cause)
{
    const sl_extent *first = sl_vector_at(&sums->owners->extents, page->first);
    double words = 0;
    for (const sl_extent *extent = first; extent < first + page->count; extent++)
        words += is_charged(sums, page, extent, cause) ? extent->words : 0;
    for (const sl_extent *extent = first; extent < first + page->count; extent++) {
        bool is_free = was_free(sums, page, extent);
        const sl_page_owner *owner =
            is_free ? &(sl_page_owner){0} : sl_owner_of(sums->owners, extent);
        group_key key = {cause, owner->class_name,
                         owner->class_name ? 0
                         : is_free         ? OF_FREE_SLOTS
                                           : OF_GC};
        if (is_charged(sums, page, extent, cause))
            charge_to(sums, key, owner, sums->sample->page_size * extent->words / words);
        if (page->are_slots && cause != BY_WRITES && !was_compacted(sums, extent))
            *(is_free           ? &sums->free_words
              : extent->is_dead ? &sums->dead_words
                                : &sums->live_words) += extent->words;
    }
}

static void charge_page(summing *sums, uint32_t index)
{
    const sl_sampled_page *sampled = &sums->sample->pages[index];
    const sl_page_owners *owners = sums->owners;
    const sl_page_extents *page = owners->pages.count ? sl_vector_at(&owners->pages, index) : NULL;
    word cause = UNCHANGED;
    for (uint32_t i = 0; page && i < page->count && cause != BY_WRITES; i++)
        cause = (word)sl_lesser_of(
            cause, cause_in(sums, page, sl_vector_at(&owners->extents, page->first + i)));
    if (sampled->user == SL_PAGE_OF_PROFILER)
        charge_page_to(sums, BY_PROFILER, OF_PROFILER);
    else if (sampled->region != SL_REGION_ANONYMOUS)
        charge_page_to(sums, BY_OTHERS, (word)(OF_MALLOC + sampled->region));
    else if (!page)
        charge_page_to(sums, BY_OTHERS, OF_UNKNOWN);
    else if (cause < BY_CACHES || (page->are_slots && cause != UNCHANGED))
        charge_extents(sums, page, cause);
    else if (sampled->has_new_cache)
        charge_page_to(sums, BY_CACHES, OF_CACHES);
    else
        charge_page_to(sums, BY_MALLOC, OF_MALLOC);
}

static void charge_all(summing *sums)
{
    sums->live_words = sums->dead_words = sums->free_words = 0;
    for (uint32_t i = 0; i < sums->sample->count; i++) {
        const sl_sampled_page *page = &sums->sample->pages[i];
        if (page->state == SL_PAGE_COPIED && page->user != SL_PAGE_UNMAPPED)
            charge_page(sums, i);
    }
}

/* ---- Rows ---- */

static void add_to_group(SL_UNUSED summing *sums, group *to, const sl_page_owner *owner,
                         double bytes)
{
    to->bytes += bytes;
    to->tracked_bytes += bytes * owner->odds;
    to->tracked_objects += owner->odds > 1;
}

static void place(summing *sums, group *from)
{
    row_key key = {(uint32_t)(from - (group *)sums->groups.entries.items) + 1, from->last_stack};
    row *to = from->unplaced_bytes > 0 ? sl_table_intern_entry(&sums->rows, &key) : &(row){0};
    sums->is_whole &= to != NULL;
    if (to)
        to->bytes += from->unplaced_bytes;
    from->unplaced_bytes = 0;
}

/* Where the parent sampled, a class's tracked objects stand for all of it. */
static void add_to_row(summing *sums, group *to, const sl_page_owner *owner, double bytes)
{
    if (to->tracked_objects > 0)
        bytes *= owner->odds * to->bytes / to->tracked_bytes;
    if (bytes == 0)
        return;
    to->unplaced_bytes += bytes;
    to->last_stack = owner->stack;
    double chance = bytes * STEPS_IN_PAGE / sums->sample->page_size;
    if (sl_hash_uniform(sums->random += SL_HASH_MULTIPLIER) <= chance)
        place(sums, to);
}

static sl_name_id name_of(const summing *sums, uint32_t which)
{
    sl_name_id *name = &sums->writer->names[which];
    if (!*name)
        *name = sl_name_create(sums->recorder, sl_text_of(texts[which]));
    return *name;
}

/* What has no stack gets one frame that says what it is, so that it has a row by any key. */
static sl_stack_id stack_of(const summing *sums, const group *of, sl_stack_id inherited)
{
    if (inherited)
        return sl_stack_storage_import(sums->recorder, &sums->writer->stacks, inherited);
    const char *text = of->key.class_name ? SL_UNKNOWN_SITE : texts[of->key.stand_in];
    return sl_stack_push(sums->recorder, 0,
                         sl_frame_intern(sums->recorder, sl_text_of(""), sl_text_of(text), 0, 0));
}

/*  | cause name | class name | stack | bytes | the bytes that one draw stands for | ... */
static void emit_rows(summing *sums)
{
    sl_recorder *recorder = sums->recorder;
    double stride = sums->sample->stride;
    SL_FOR_EACH (row, each, &sums->rows.entries) {
        const group *of = sl_table_entry(&sums->groups, each->key.group);
        each->own_stack = stack_of(sums, of, each->key.stack);
        name_of(sums, of->key.cause);
        name_of(sums, of->key.class_name ? of->key.cause : of->key.stand_in);
    }
    SL_FOR_EACH (const row, each, &sums->rows.entries) {
        const group *of = sl_table_entry(&sums->groups, each->key.group);
        const sl_name_id *names = sums->writer->names;
        double of_object = of->tracked_objects > 0 ? of->bytes * stride / of->tracked_objects : 0;
        const uint64_t fields[] = {
            names[of->key.cause], of->key.class_name ? of->key.class_name : names[of->key.stand_in],
            each->own_stack, (uint64_t)(each->bytes * stride + 0.5),
            sl_greater_of((uint64_t)(sums->sample->page_size * stride), (uint64_t)of_object)};
        for (size_t i = 0; i < SL_COUNT_OF(fields); i++)
            sl_record_number(&recorder->record, fields[i]);
        if (recorder->record.size > SL_PAYLOAD_MAX - ROW_SIZE_MAX)
            sl_recorder_emit(recorder, SL_TAG_COPIED);
    }
    if (recorder->record.size > 0)
        sl_recorder_emit(recorder, SL_TAG_COPIED);
}

/*  | wall time | page size | stride | inherited | unshared as they were | live | dead | free |
 * It commits the rows before it. */
static void emit_totals(const summing *sums)
{
    const sl_page_sample *sample = sums->sample;
    uint64_t inherited = 0;
    uint64_t unshared = 0;
    for (const sl_sampled_page *page = sample->pages; page < sample->pages + sample->count;
         page++) {
        inherited += page->user != SL_PAGE_UNMAPPED;
        unshared += page->user == SL_PAGE_OF_PROGRAM && page->state == SL_PAGE_UNSHARED;
    }
    uint64_t bytes = (uint64_t)sample->page_size * sample->stride;
    uint64_t word_bytes = sizeof(uint64_t) * sample->stride;
    const uint64_t fields[] = {sl_recorder_since_start(sums->recorder, sl_os_monotonic_ns()),
                               sample->page_size,
                               sample->stride,
                               inherited * bytes,
                               unshared * bytes,
                               sums->live_words * word_bytes,
                               sums->dead_words * word_bytes,
                               sums->free_words * word_bytes};
    sl_recorder_emit_numbers(sums->recorder, SL_TAG_SHARING, fields, SL_COUNT_OF(fields));
}

void sl_copied_pages_write(sl_recorder *recorder, sl_copy_writer *writer,
                           const sl_page_owners *owners)
{
    summing sums = {recorder,
                    writer,
                    owners,
                    owners->sample,
                    add_to_group,
                    SL_TABLE_OF(group, group_key),
                    SL_TABLE_OF(row, row_key),
                    .is_whole = true};
    charge_all(&sums);
    sums.charge = add_to_row;
    charge_all(&sums);
    SL_FOR_EACH (group, each, &sums.groups.entries)
        place(&sums, each);
    if (sl_recorder_check(recorder, sums.is_whole ? 0 : ENOMEM)) {
        emit_rows(&sums);
        emit_totals(&sums);
    }
    sl_table_free(&sums.groups);
    sl_table_free(&sums.rows);
}
