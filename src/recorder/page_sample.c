#include "recorder/page_sample.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/hash.h"
#include "base/os.h"

#define PAGEMAP_PATH "/proc/self/pagemap"
/* Unlike a load, a read of this file can't fault. Unlike process_vm_readv, it pins no page, which
 * would copy it. */
#define MEMORY_PATH "/proc/self/mem"

#define IS_EXCLUSIVE (UINT64_C(1) << 56)
#define IS_OF_FILE (UINT64_C(1) << 61)
#define IS_SWAPPED (UINT64_C(1) << 62)
#define IS_PRESENT (UINT64_C(1) << 63)

enum {
    SCRATCH_BYTES = 1 << 16,
    MAPS_BYTES = 1 << 13,
    /* A mapping that is this many times the whole process is a reservation, and slow to scan. */
    RESERVATION_FACTOR = 16,
    CACHE_PROBES = 4,
};

/* Never unmapped, since other threads may be telling it of their memory. */
static sl_page_sample the_sample;

uint32_t sl_page_sample_find(const sl_page_sample *sample, uintptr_t address)
{
    uint32_t low = 0;
    for (uint32_t high = sample->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (sample->pages[middle].address + sample->page_size <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A page is the profiler's if one of its blocks lies across the middle. */
static void note_own_memory(uintptr_t address, size_t size, bool is_mapping)
{
    sl_page_sample *sample = &the_sample;
    for (uint32_t i = sl_page_sample_find(sample, address); i < sample->count; i++) {
        sl_sampled_page *page = &sample->pages[i];
        uintptr_t middle = page->address + (is_mapping ? 0 : sample->page_size / 2);
        if (middle >= address + size)
            break;
        if (is_mapping)
            page->user = SL_PAGE_UNMAPPED;
        else if (middle >= address)
            atomic_compare_exchange_strong(&page->user, &(uint8_t){SL_PAGE_OF_PROGRAM},
                                           SL_PAGE_OF_PROFILER);
    }
}

static bool read_at(const sl_proc_file *file, void *bytes, size_t size, uint64_t offset)
{
    return pread(file->fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

/* Each word has a multiplier of its own, so that a change which many objects have in common is
 * missed in one word of 255, and not in all or none. */
static inline uint8_t hash_of(uint64_t value, uint32_t word)
{
    uint8_t hash = (uint8_t)(value * ((word + 1) * SL_HASH_MULTIPLIER | 1) >> 56);
    return hash | (!hash && value);
}

/* ---- Taking it ---- */

typedef struct {
    sl_page_sample *sample;
    uint32_t capacity;
    uint32_t place; /* in the run of `stride` pages, of which one is chosen at random */
    uint32_t chosen_place;
    uint64_t random;
    uint64_t largest_mapping;
} chooser;

static void offer_page(chooser *choice, uintptr_t address, sl_page_region region)
{
    sl_page_sample *sample = choice->sample;
    if (choice->place == 0)
        choice->chosen_place =
            (uint32_t)((1 - sl_hash_uniform(choice->random += SL_HASH_MULTIPLIER)) *
                       sample->stride);
    if (choice->place == choice->chosen_place && sample->count < choice->capacity) {
        sample->pages[sample->count] = (sl_sampled_page){address, .region = (uint8_t)region};
        sample->count++;
    }
    choice->place = choice->place + 1 < sample->stride ? choice->place + 1 : 0;
}

/* A line is "START-END rwxp OFFSET DEVICE INODE NAME". */
static void offer_mapping(chooser *choice, char *line)
{
    sl_page_sample *sample = choice->sample;
    char *at = line;
    uintptr_t start = strtoull(line, &at, 16);
    uintptr_t end = *at ? strtoull(at + 1, &at, 16) : 0;
    bool is_file = strchr(at, '/');
    if (strlen(at) < 5 || at[1] != 'r' || at[4] != 'p' || end - start > choice->largest_mapping ||
        (at[2] != 'w' && (at[3] != 'x' || is_file)))
        return;
    sl_page_region region = is_file                 ? SL_REGION_LIBRARY
                            : strstr(at, "[stack]") ? SL_REGION_STACK
                            : at[3] == 'x'          ? SL_REGION_CODE
                                                    : SL_REGION_ANONYMOUS;
    uint64_t *entries = sample->scratch + MAPS_BYTES / sizeof *entries;
    while (start < end) {
        size_t count =
            sl_lesser_of((end - start) / sample->page_size, MAPS_BYTES / sizeof *entries);
        if (!read_at(&sample->pagemap, entries, count * sizeof *entries,
                     start / sample->page_size * sizeof *entries))
            return;
        for (size_t i = 0; i < count; i++, start += sample->page_size) {
            if ((entries[i] & (IS_PRESENT | IS_OF_FILE)) == IS_PRESENT)
                offer_page(choice, start, region);
        }
    }
}

static void choose_pages(chooser *choice)
{
    int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    char *text = (char *)choice->sample->scratch;
    size_t kept = 0;
    for (ssize_t size = 0; fd >= 0 && (size = read(fd, text + kept, MAPS_BYTES - 1 - kept)) > 0;) {
        text[kept + (size_t)size] = '\0';
        char *line = text;
        for (char *end = NULL; (end = strchr(line, '\n')); line = end + 1) {
            *end = '\0';
            offer_mapping(choice, line);
        }
        kept = strlen(line);
        memmove(text, line, kept);
    }
    if (fd >= 0)
        close(fd);
}

static void hash_page(sl_page_sample *sample, uint32_t index)
{
    sl_sampled_page *page = &sample->pages[index];
    const uint32_t words = sample->page_words;
    const uint64_t *restrict values = sample->scratch;
    uint8_t *restrict hashes = sample->hashes + (size_t)index * words;
    if (!read_at(&sample->memory, sample->scratch, sample->page_size, page->address))
        page->user = SL_PAGE_UNMAPPED;
    uint64_t any_bits = 0;
    for (uint32_t i = 0; i < words; i++) {
        hashes[i] = hash_of(values[i], index * words + i);
        any_bits |= values[i];
    }
    page->was_blank = !any_bits;
}

static bool open_files(sl_page_sample *sample)
{
    return sl_proc_file_keep_open(&sample->pagemap, PAGEMAP_PATH) &&
           sl_proc_file_keep_open(&sample->memory, MEMORY_PATH);
}

static bool map_arrays(sl_page_sample *sample, size_t words)
{
    sample->mapped_size = SCRATCH_BYTES + words / 4 + words;
    sample->scratch = sl_os_pages_allocate(sample->mapped_size);
    if (!sample->scratch)
        return false;
    sample->changed = sample->scratch + SCRATCH_BYTES / sizeof(uint64_t);
    sample->aged = sample->changed + words / 64;
    sample->hashes = (uint8_t *)(sample->aged + words / 64);
    return true;
}

sl_page_sample *sl_page_sample_take(size_t bytes, const sl_slot_header *header)
{
    sl_page_sample *sample = &the_sample;
    uint64_t resident = (uint64_t)sl_os_resident_bytes();
    sample->header = *header;
    sample->page_size = (uint32_t)sysconf(_SC_PAGESIZE);
    sample->page_words = sample->page_size / sizeof(uint64_t);
    sample->stride = (uint32_t)(resident / bytes + 1);
    chooser choice = {sample, (uint32_t)(bytes / sample->page_size), .random = sl_os_random(),
                      .largest_mapping = resident * RESERVATION_FACTOR};
    if (sample->page_size <= SCRATCH_BYTES && open_files(sample) &&
        map_arrays(sample, (size_t)choice.capacity * sample->page_words))
        choose_pages(&choice);
    if (sample->count == 0) {
        sl_page_sample_free(sample);
        return NULL;
    }
    note_own_memory((uintptr_t)sample->scratch, sample->mapped_size, true);
    for (uint32_t i = 0; i < sample->count; i++)
        hash_page(sample, i);
    sl_os_watch_own_memory(note_own_memory);
    return sample;
}

void sl_page_sample_free(sl_page_sample *sample)
{
    sl_os_watch_own_memory(NULL);
    sample->count = sample->next_to_compare = 0;
    sl_os_pages_free(sample->scratch, sample->mapped_size);
    sample->scratch = NULL;
    sl_proc_file_close(&sample->pagemap);
    sl_proc_file_close(&sample->memory);
}

/* ---- Looking ---- */

uint32_t sl_page_sample_count_changes(const sl_page_sample *sample, uint32_t first, uint32_t count)
{
    uint32_t changes = 0;
    for (uint32_t word = first; word < first + count; word++)
        changes += sl_word_is_in(sample->changed, word);
    return changes;
}

static bool has_only_aged(const sl_page_sample *sample, uint64_t value, uint32_t word)
{
    uint64_t mask = sample->header.age_bits;
    for (uint64_t bits = mask; bits; bits = (bits - 1) & mask) {
        if (hash_of(value ^ bits, word) == sample->hashes[word])
            return true;
    }
    return false;
}

static bool may_be_pointer(const sl_page_sample *sample, uint64_t value)
{
    return value % sizeof value == 0 && value >= sample->pages[0].address && value >> 48 == 0;
}

static bool points_to_cache(const sl_page_sample *sample, uint64_t value)
{
    uint64_t first_word = 0;
    return sample->header.is_cache &&
           read_at(&sample->memory, &first_word, sizeof first_word, value) &&
           sample->header.is_cache(first_word);
}

/* Returns whether it found changes that were not known. */
static bool compare(sl_page_sample *sample, uint32_t index)
{
    sl_sampled_page *page = &sample->pages[index];
    if (!read_at(&sample->memory, sample->scratch, sample->page_size, page->address))
        return false;
    bool has_news = false;
    int probes = 0;
    for (uint32_t i = 0, word = index * sample->page_words; i < sample->page_words; i++, word++) {
        uint64_t value = sample->scratch[i];
        if (hash_of(value, word) == sample->hashes[word])
            continue;
        uint64_t bit = UINT64_C(1) << word % 64;
        bool is_new = !(sample->changed[word / 64] & bit);
        sample->changed[word / 64] |= bit;
        if (!has_only_aged(sample, value, word))
            sample->aged[word / 64] &= ~bit;
        else if (is_new)
            sample->aged[word / 64] |= bit;
        if (is_new && !page->has_new_cache && may_be_pointer(sample, value) &&
            probes++ < CACHE_PROBES)
            page->has_new_cache = points_to_cache(sample, value);
        has_news |= is_new;
    }
    return has_news;
}

/* A page whose entry can't be read stays as it was. */
static uint64_t entry_of(const sl_page_sample *sample, const sl_sampled_page *page)
{
    uint64_t entry = 0;
    return read_at(&sample->pagemap, &entry, sizeof entry,
                   page->address / sample->page_size * sizeof entry)
               ? entry
               : IS_SWAPPED;
}

static bool is_shared(const sl_page_sample *sample, const sl_sampled_page *page)
{
    return (entry_of(sample, page) & (IS_PRESENT | IS_EXCLUSIVE)) == IS_PRESENT;
}

static const sl_sampled_page *find_shared(const sl_page_sample *sample)
{
    for (const sl_sampled_page *page = sample->pages; page < sample->pages + sample->count;
         page++) {
        if (page->state == SL_PAGE_SHARED && page->user == SL_PAGE_OF_PROGRAM && !page->was_blank &&
            is_shared(sample, page))
            return page;
    }
    return NULL;
}

static void look_at(sl_page_sample *sample, uint32_t index, sl_page_user user)
{
    sl_sampled_page *page = &sample->pages[index];
    uint64_t entry = entry_of(sample, page);
    if (!(entry & (IS_PRESENT | IS_SWAPPED))) {
        page->user = SL_PAGE_UNMAPPED;
        sample->changes++;
    }
    if (!(entry & IS_EXCLUSIVE) || !(entry & IS_PRESENT))
        return;
    bool has_news = compare(sample, index);
    sample->changes += has_news || page->state == SL_PAGE_SHARED;
    if (has_news)
        page->cycle = sample->cycle;
    if (page->state == SL_PAGE_COPIED)
        return;
    page->state = has_news ? SL_PAGE_COPIED : SL_PAGE_UNSHARED;
    if (has_news && user == SL_PAGE_OF_PROFILER)
        page->user = SL_PAGE_OF_PROFILER;
}

bool sl_page_sample_look(sl_page_sample *sample, sl_page_user user, uint32_t repeats)
{
    static const uint32_t steps_per_check = 16;
    const sl_sampled_page *shared = open_files(sample) ? find_shared(sample) : NULL;
    if (!shared)
        return false;
    uint32_t first = sample->next_to_compare;
    for (uint32_t step = 0; step < sample->count; step++) {
        /* The last other process may end during a look, and later writes copy nothing. */
        if (step % steps_per_check == 0 && !is_shared(sample, shared))
            shared = find_shared(sample);
        if (!shared)
            break;
        uint32_t index = (first + step) % sample->count;
        const sl_sampled_page *page = &sample->pages[index];
        bool is_known = page->state != SL_PAGE_SHARED;
        if (page->user == SL_PAGE_UNMAPPED || (is_known && repeats == 0))
            continue;
        if (is_known) {
            repeats--;
            sample->next_to_compare = index + 1;
        }
        look_at(sample, index, user);
    }
    return true;
}

void sl_page_sample_note_compaction(sl_page_sample *sample)
{
    for (sl_sampled_page *page = sample->pages; page < sample->pages + sample->count; page++)
        page->was_compacted |= page->state == SL_PAGE_COPIED && page->cycle == sample->cycle;
    sample->changes++;
}
