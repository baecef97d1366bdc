#include "adapters/native/pointer_scan.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "adapters/native/live_blocks.h"
#include "adapters/native/lock.h"
#include "base/compiler.h"
#include "base/os.h"

enum {
    SUSPECT_BYTES = 4000000,
    GRANULE_SHIFT = 12,
    GRANULE_BITS = 1 << 20,
    READ_SIZE = 1 << 17,
    PAGES_AT_ONCE = 2048,
};

/* In /proc/self/pagemap: the page is in memory or in swap, and it is a file's, unchanged. */
#define PAGE_EXISTS (UINT64_C(3) << 62)
#define PAGE_IS_OF_FILE (UINT64_C(1) << 61)

typedef struct {
    uintptr_t hidden_address;
    uint64_t size;
    uint64_t born_ns;
    bool is_pointed_to;
} target;

typedef struct {
    sl_vector targets; /* in the order of their addresses */
    int memory;
    int pagemap;
    size_t page_size;
    uint64_t deadline_ns; /* of CPU time, so that a busy machine gets the same answer */
    uint8_t granules[GRANULE_BITS / 8]; /* a bit for each 4 kB that a target may be in */
    uint64_t pages[PAGES_AT_ONCE];
    uintptr_t words[READ_SIZE / sizeof(uintptr_t)];
} scan;

/* ---- Targets ---- */

typedef struct {
    struct code {
        uint32_t c_stack;
        sl_stack_id stack;
    } key;
    double bytes;
    size_t samples;
} pile;

/* The runtime allocates from the same C code for all, so its blocks are told apart by its stack. */
static bool add_to_pile(sl_table *piles, const sl_sampled_block *sample)
{
    struct code key = {sample->native_stack,
                       sample->flags & SL_BLOCK_OF_RUNTIME ? sample->stack : 0};
    pile *sum = sl_table_intern_entry(piles, &key);
    return sum && (sum->bytes += sl_sample_weight(sample->size)) >= SUSPECT_BYTES &&
           ++sum->samples > 1;
}

static int compare_targets(const void *left, const void *right)
{
    return sl_ascending(~((const target *)left)->hidden_address,
                        ~((const target *)right)->hidden_address);
}

/* Returns whether there is a suspect among them. */
static bool list_targets(sl_vector *targets)
{
    if (!sl_malloc_lock())
        return false;
    sl_table piles = SL_TABLE_OF(pile, struct code);
    bool has_suspect = false;
    SL_FOR_EACH (const sl_live_block, block, sl_live_blocks_all()) {
        const sl_sampled_block *sample = &block->sample;
        if (!block->hidden_address || sample->owner || sample->flags & SL_BLOCK_INHERITED)
            continue;
        has_suspect |= add_to_pile(&piles, sample);
        sl_vector_push(targets,
                       &(target){block->hidden_address, sample->size, sample->time_ns, false});
    }
    sl_malloc_unlock();
    sl_table_free(&piles);
    sl_vector_sort(targets, compare_targets);
    return has_suspect;
}

static void mark_granules(scan *search)
{
    SL_FOR_EACH (const target, block, &search->targets) {
        uintptr_t last = (~block->hidden_address + block->size - 1) >> GRANULE_SHIFT;
        for (uintptr_t at = ~block->hidden_address >> GRANULE_SHIFT; at <= last; at++)
            search->granules[at % GRANULE_BITS / 8] |= (uint8_t)(1 << at % 8);
    }
}

static void report(const scan *search)
{
    if (!sl_malloc_lock())
        return;
    SL_FOR_EACH (const target, scanned, &search->targets) {
        sl_live_block *block = sl_live_blocks_find(~scanned->hidden_address);
        if (!block || block->sample.time_ns != scanned->born_ns)
            continue;
        block->sample.flags |= SL_BLOCK_SCANNED | (scanned->is_pointed_to ? 0 : SL_BLOCK_LOST);
        sl_live_block_touch(block);
    }
    sl_malloc_unlock();
}

/* ---- Memory ---- */

/* A pointer to any byte of a block counts, unless it lies in that block itself. */
static void follow(scan *search, uintptr_t pointer, uintptr_t place)
{
    target *targets = search->targets.items;
    size_t low = 0;
    for (size_t high = search->targets.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (~targets[middle].hidden_address <= pointer)
            low = middle + 1;
        else
            high = middle;
    }
    target *block = low ? &targets[low - 1] : NULL;
    if (block && pointer - ~block->hidden_address < block->size &&
        place - ~block->hidden_address >= block->size)
        block->is_pointed_to = true;
}

static inline void test_word(scan *search, uintptr_t word, uintptr_t place)
{
    uintptr_t granule = word >> GRANULE_SHIFT;
    if (SL_UNLIKELY(search->granules[granule % GRANULE_BITS / 8] >> granule % 8 & 1))
        follow(search, word, place);
}

/* A program can keep an address as an integer, which Ruby stores doubled, plus one. Memory that
 * can't be read has been unmapped since it was listed, or is a device's. */
static void scan_bytes(scan *search, uintptr_t start, size_t size)
{
    ssize_t read_size = pread(search->memory, search->words, size, (off_t)start);
    for (ssize_t i = 0; i < read_size / (ssize_t)sizeof(uintptr_t); i++) {
        uintptr_t word = search->words[i];
        uintptr_t place = start + (size_t)i * sizeof word;
        if (word >> 48 || !word)
            continue;
        test_word(search, word, place);
        if (word & 1)
            test_word(search, word >> 1, place);
    }
}

/* Reading a page that was never written would map it. */
static bool scan_pages(scan *search, uintptr_t start, size_t count, bool is_shared)
{
    size_t size = count * sizeof *search->pages;
    off_t offset = (off_t)(start / search->page_size * sizeof *search->pages);
    if (pread(search->pagemap, search->pages, size, offset) != (ssize_t)size)
        return false;
    size_t run = 0;
    for (size_t i = 0; i <= count; i++) {
        bool is_wanted = i < count && search->pages[i] & PAGE_EXISTS &&
                         (is_shared || !(search->pages[i] & PAGE_IS_OF_FILE));
        if (run > 0 && (!is_wanted || (run + 1) * search->page_size > READ_SIZE)) {
            scan_bytes(search, start + (i - run) * search->page_size, run * search->page_size);
            run = 0;
        }
        run += is_wanted;
    }
    return sl_os_thread_cpu_ns(0) < search->deadline_ns;
}

/* A line of /proc/self/maps begins "START-END rw-p". */
static bool scan_mapping(scan *search, const char *line)
{
    char *rest = NULL;
    uintptr_t start = strtoull(line, &rest, 16);
    uintptr_t end = strtoull(rest + 1, &rest, 16);
    if (strncmp(rest, " rw", strlen(" rw")) != 0)
        return true;
    for (size_t count = 0; start < end; start += count * search->page_size) {
        count = sl_lesser_of((end - start) / search->page_size, PAGES_AT_ONCE);
        if (!scan_pages(search, start, count, rest[4] == 's'))
            return false;
    }
    return true;
}

static bool scan_all(scan *search)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    search->memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    search->pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    bool is_whole = maps && search->memory >= 0 && search->pagemap >= 0 &&
                    pread(search->memory, search->words, 1, (off_t)(uintptr_t)search) == 1;
    char *line = NULL;
    for (size_t capacity = 0; is_whole && getline(&line, &capacity, maps) > 0;)
        is_whole = scan_mapping(search, line);
    free(line);
    is_whole = is_whole && !ferror(maps);
    if (maps)
        fclose(maps);
    if (search->memory >= 0)
        close(search->memory);
    if (search->pagemap >= 0)
        close(search->pagemap);
    return is_whole;
}

void sl_pointer_scan_run(void)
{
    sl_vector targets = SL_VECTOR_OF(target);
    scan *search = list_targets(&targets) ? sl_os_pages_allocate(sizeof *search) : NULL;
    if (search) {
        search->targets = targets;
        search->page_size = (size_t)sysconf(_SC_PAGESIZE);
        search->deadline_ns = sl_os_thread_cpu_ns(0) + SL_SECOND_NS;
        mark_granules(search);
        if (scan_all(search))
            report(search);
        sl_os_pages_free(search, sizeof *search);
    }
    sl_vector_free(&targets);
}
