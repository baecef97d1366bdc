/* A sample of the pages that a forked child inherited, and which of their words have changed.
 *
 * The kernel's pagemap says that a page is no longer shared, but not who wrote to it: that is as
 * true of a page that all other processes have copied or left. So each word has a hash of one byte
 * from the time of the fork, and only a page that has changed here counts as copied here.
 *
 * A process has one sample. It calls no malloc. Not thread-safe.
 *
 * It reads through /proc/self/mem, since a load could fault and process_vm_readv would copy the
 * page. */
#ifndef SL_RECORDER_PAGE_SAMPLE_H
#define SL_RECORDER_PAGE_SAMPLE_H

#include <stdatomic.h>

#include "base/proc_file.h"
#include "slotlight/sharing.h"

enum {
    SL_SAMPLE_WORD_BITS = 20,
    SL_SAMPLE_BYTES_MAX = sizeof(uint64_t) << SL_SAMPLE_WORD_BITS,
    SL_SAMPLE_PAGES_MAX = SL_SAMPLE_BYTES_MAX / 4096,
};

typedef enum {
    SL_REGION_ANONYMOUS,
    SL_REGION_STACK,
    SL_REGION_LIBRARY,
    SL_REGION_CODE,
} sl_page_region;

typedef enum {
    SL_PAGE_SHARED,
    SL_PAGE_UNSHARED, /* and as it was */
    SL_PAGE_COPIED,
} sl_page_state;

typedef enum {
    SL_PAGE_OF_PROGRAM,
    SL_PAGE_OF_PROFILER,
    SL_PAGE_UNMAPPED,
} sl_page_user;

typedef struct {
    uintptr_t address;
    uint8_t region;       /* an sl_page_region */
    uint8_t state;        /* an sl_page_state */
    _Atomic uint8_t user; /* an sl_page_user, which any thread's allocation may change */
    bool was_blank;       /* so it may be the kernel's page of zeroes, which is always shared */
    bool has_new_cache;   /* a changed word points to an inline cache's object */
    bool was_compacted;   /* so a change may be a reference that the collector rewrote */
    uint32_t cycle;       /* in which it was last seen to change */
} sl_sampled_page;

/* Words are numbered through all pages. */
typedef struct {
    sl_sampled_page pages[SL_SAMPLE_PAGES_MAX]; /* by address */
    _Atomic uint32_t count;
    uint32_t stride; /* one page in this many was taken */
    uint32_t page_size;
    uint32_t page_words;
    uint32_t next_to_compare;
    uint32_t cycle;   /* the collector's latest, which the caller sets before a look */
    uint64_t changes; /* grows whenever a look finds news */
    sl_slot_header header;

    uint64_t *scratch; /* the start of one mapping, which has the next three too */
    uint64_t *changed; /* a bit for each word */
    uint64_t *aged;    /* set if the change was only of the header's age bits */
    uint8_t *hashes;   /* 0 just for a word that was 0 */
    size_t mapped_size;
    sl_proc_file pagemap;
    sl_proc_file memory;
} sl_page_sample;

/* Takes a sample of about so many bytes. Returns NULL if the kernel does not allow it. */
sl_page_sample *sl_page_sample_take(size_t bytes, const sl_slot_header *header);
void sl_page_sample_free(sl_page_sample *sample);

/* Finds the pages that have been copied since the last look, and charges them to `user`. Of those
 * that were known, it compares `repeats` again, in turn. Returns false, and changes nothing, once
 * no other process shares any page: from then on a write copies nothing. */
bool sl_page_sample_look(sl_page_sample *sample, sl_page_user user, uint32_t repeats);

/* Notes that the latest cycle has compacted the heap. Call it after a look at all pages. */
void sl_page_sample_note_compaction(sl_page_sample *sample);

/* The index of the first page that ends after an address. */
uint32_t sl_page_sample_find(const sl_page_sample *sample, uintptr_t address);

static inline bool sl_word_is_in(const uint64_t *bits, uint32_t word)
{
    return bits[word / 64] >> word % 64 & 1;
}

/* Counts the words in a range that have changed. */
uint32_t sl_page_sample_count_changes(const sl_page_sample *sample, uint32_t first, uint32_t count);

#endif
