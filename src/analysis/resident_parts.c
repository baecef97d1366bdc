#include "analysis/resident_parts.h"

#include <math.h>

#include "base/allocator.h"
#include "util/alloc.h"

enum {
    HEADER_BYTES = 16,
    STANDARD_ERRORS = 3,
};

/* Of a block's size: what an allocator may add by rounding it up. */
static const double rounding_share = 0.25;

// clang-format off
const sl_resident_part_info sl_resident_parts[SL_RESIDENT_PARTS] = {
    [SL_RESIDENT_FILES] = {"mapped files", .meaning = "the runtime, libraries and other files"},
    [SL_RESIDENT_CODE] = {"compiled code", "the instructions of loaded code", "--view live --by file", "live"},
    [SL_RESIDENT_TABLES] = {"runtime tables", .meaning = "methods, symbols, caches, and malloc's headers"},
    [SL_RESIDENT_EARLIER] = {"earlier blocks", .meaning = "in use before the recording, and no object's"},
    [SL_RESIDENT_JIT] = {"JIT", "machine code and its metadata", "--view jit", NULL},
    [SL_RESIDENT_STACKS] = {"stacks", "of threads and fibers", "--view threads", NULL},
    [SL_RESIDENT_OTHER] = {"other mappings", .meaning = "taken straight from the kernel"},
    [SL_RESIDENT_LIVE_SLOTS] = {"live slots", "the objects in the heap", "--view live", "live"},
    [SL_RESIDENT_FREE_SLOTS] = {"free slots", "unused room in the heap", "--view fragmentation", "stragglers"},
    [SL_RESIDENT_BUFFERS] = {"object buffers", "what strings, arrays and hashes hold", "--view live", "live"},
    [SL_RESIDENT_NATIVE] = {"native", "blocks of C libraries", "--view native", "native"},
    [SL_RESIDENT_MALLOC_FREE] = {"allocator free", "freed, and kept by malloc", "--view peak", "peak"},
    [SL_RESIDENT_PROFILER] = {"Slotlight", .meaning = "the profiler's own"},
    [SL_RESIDENT_UNEXPLAINED] = {"unexplained", .meaning = "none of the others"},
};
// clang-format on

char *sl_resident_part_describe(sl_resident_part part)
{
    const sl_resident_part_info *info = &sl_resident_parts[part];
    return sl_format("%s%s%s", info->meaning, info->view ? ": " : "", info->view ? info->view : "");
}

/* Moves up to `bytes` from what is left to a part. */
static void take(double *left, double *part, double bytes)
{
    double taken = fmin(fmax(bytes, 0), *left);
    *part += taken;
    *left -= taken;
}

/* How much more than their estimate some blocks may take. */
static double slack_of(sl_block_sum sum)
{
    return rounding_share * sum.bytes + HEADER_BYTES * sum.count +
           STANDARD_ERRORS * sqrt(fmax(sum.variance, 0));
}

/* What is still left once the estimates are taken is their error, as far as that can go. */
static void take_errors(double *left, double *parts, const sl_block_level *blocks)
{
    double of_runtime = slack_of(blocks->of[SL_BLOCKS_SMALL]) + slack_of(blocks->of[SL_BLOCKS_BIG]);
    double native = slack_of(blocks->of[SL_BLOCKS_NATIVE]);
    double of_extensions = slack_of(blocks->of[SL_BLOCKS_OF_EXTENSIONS]);
    double share = fmin(*left / fmax(of_runtime + native + of_extensions, 1), 1);
    take(left, &parts[SL_RESIDENT_TABLES], share * of_runtime);
    take(left, &parts[SL_RESIDENT_NATIVE], share * native);
    take(left, &parts[SL_RESIDENT_BUFFERS], share * of_extensions);
}

static void split_used(double left, double *parts, const double *facts,
                       const sl_block_level *blocks)
{
    static const sl_block_level none;
    const sl_block_sum *sums = (blocks ? blocks : &none)->of;
    double big = facts[SL_FACT_IS_WHOLE]
                     ? facts[SL_FACT_BIG_BUFFERS]
                     : facts[SL_FACT_EARLIER_BIG_BUFFERS] + sums[SL_BLOCKS_BIG].bytes;
    double reported = facts[SL_FACT_BUFFERS] + big + facts[SL_FACT_CODE] + facts[SL_FACT_JIT_DATA];
    /* Ruby's stacks for its own frames are mostly untouched, and are no object's. */
    double tables = fmax(facts[SL_FACT_EARLIER_REPORTED] + sums[SL_BLOCKS_SMALL].bytes +
                             sums[SL_BLOCKS_BIG].bytes - reported,
                         0) -
                    facts[SL_FACT_UNTOUCHED];
    double buffers = fmax(
        facts[SL_FACT_BUFFERS] + big + sums[SL_BLOCKS_OF_EXTENSIONS].bytes + fmin(tables, 0), 0);
    double native = fmax(sums[SL_BLOCKS_NATIVE].bytes - facts[SL_FACT_UNTOUCHED_NATIVE], 0);
    take(&left, &parts[SL_RESIDENT_PROFILER], facts[SL_FACT_OWN_MALLOC]);
    take(&left, &parts[SL_RESIDENT_CODE], facts[SL_FACT_CODE]);
    take(&left, &parts[SL_RESIDENT_JIT], facts[SL_FACT_JIT_DATA]);
    take(&left, &parts[SL_RESIDENT_BUFFERS], buffers * fmin(left / fmax(buffers + native, 1), 1));
    take(&left, &parts[SL_RESIDENT_NATIVE], native);
    take(&left, &parts[SL_RESIDENT_EARLIER],
         facts[SL_FACT_EARLIER_USED] - facts[SL_FACT_EARLIER_REPORTED]);
    if (blocks) {
        take(&left, &parts[SL_RESIDENT_TABLES], tables);
        take_errors(&left, parts, blocks);
    }
    parts[SL_RESIDENT_UNEXPLAINED] += left;
}

/* `left` is what lies in no mapping of a known kind. With an allocator that gives no figures, its
 * free memory can't be told from other mappings. */
static void split_malloc(double left, double arenas, double *parts, const double *facts,
                         const sl_block_level *blocks)
{
    double untouched = facts[SL_FACT_UNTOUCHED] + facts[SL_FACT_UNTOUCHED_NATIVE];
    double used = fmax(facts[SL_FACT_MALLOC_USED] - untouched, 0);
    double mapped = 0;
    take(&left, &mapped, facts[SL_FACT_MALLOC_MAPPED] - untouched);
    if (facts[SL_FACT_ALLOCATOR] == SL_ALLOCATOR_UNKNOWN) {
        split_used(arenas + left, parts, facts, blocks);
        return;
    }
    used = fmin(used, arenas + mapped);
    parts[SL_RESIDENT_MALLOC_FREE] = arenas + mapped - used;
    parts[SL_RESIDENT_OTHER] = left;
    split_used(used, parts, facts, blocks);
}

sl_resident_split sl_resident_split_of(const sl_breakdown *breakdown, const sl_block_level *blocks)
{
    const double *facts = breakdown->facts;
    sl_resident_split split = {breakdown->wall_ns, .resident_bytes = facts[SL_FACT_RESIDENT]};
    double left = split.resident_bytes;
    double arenas = 0;
    take(&left, &split.parts[SL_RESIDENT_FILES], facts[SL_FACT_FILES]);
    take(&left, &split.parts[SL_RESIDENT_STACKS], facts[SL_FACT_STACKS]);
    take(&left, &split.parts[SL_RESIDENT_JIT], facts[SL_FACT_EXECUTABLE]);
    take(&left, &split.parts[SL_RESIDENT_PROFILER], facts[SL_FACT_RECORDING]);
    take(&left, &arenas, facts[SL_FACT_ARENAS]);
    take(&left, &split.parts[SL_RESIDENT_LIVE_SLOTS],
         fmin(facts[SL_FACT_LIVE], facts[SL_FACT_HEAP]));
    take(&left, &split.parts[SL_RESIDENT_PROFILER], facts[SL_FACT_OWN_PAGES]);
    take(&left, &split.parts[SL_RESIDENT_FREE_SLOTS], facts[SL_FACT_HEAP] - facts[SL_FACT_LIVE]);
    split_malloc(left, arenas, split.parts, facts, blocks);
    return split;
}
