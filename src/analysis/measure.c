#include "analysis/measure.h"

#include "analysis/block_costs.h"
#include "analysis/copy_costs.h"
#include "analysis/growth.h"
#include "analysis/gvl_costs.h"
#include "analysis/object_costs.h"
#include "analysis/peak.h"
#include "analysis/time_costs.h"

#define BIT(key) (1U << SL_KEY_##key)
#define CODE_KEYS (BIT(SITE) | BIT(METHOD) | BIT(FILE) | BIT(GEM) | BIT(OWNER))
#define STACK_KEYS (CODE_KEYS | BIT(STACK) | BIT(THREAD) | BIT(LABEL))

static const sl_subject objects = {
    .noun = "object",
    .quantities = {{SL_UNIT_BYTES, "bytes", "bytes", "Bytes"},
                   {SL_UNIT_COUNT, "objects", "objects", "Objects"}},
    .mode = SL_MODE_ALLOC,
    .keys = STACK_KEYS | BIT(CLASS) | BIT(PATH),
    .default_key = SL_KEY_SITE,
    .path_field = "path",
};

static const sl_subject collections = {
    .noun = "collection",
    .quantities = {{SL_UNIT_NANOSECONDS, "pause_ns", "paused", "Pause"},
                   {SL_UNIT_COUNT, "collections", "GCs", "Collections"}},
    .keys = STACK_KEYS | BIT(PATH),
    .default_key = SL_KEY_SITE,
    .path_field = "reason",
};

static const sl_subject samples = {
    .noun = "sample",
    .quantities = {{SL_UNIT_NANOSECONDS, "self_ns", "self", "Time"},
                   {SL_UNIT_COUNT, "samples", "samples", "Samples"}},
    .mode = SL_MODE_TIME,
    .keys = STACK_KEYS,
    .default_key = SL_KEY_METHOD,
    .path_field = "state",
    .has_totals = true,
};

static const sl_subject waits = {
    .noun = "sample",
    .quantities = {{SL_UNIT_NANOSECONDS, "wait_ns", "waited", "Wait"},
                   {SL_UNIT_COUNT, "samples", "samples", "Samples"}},
    .mode = SL_MODE_TIME,
    .keys = STACK_KEYS,
    .default_key = SL_KEY_SITE,
};

static const sl_subject loads = {
    .noun = "file",
    .quantities = {{SL_UNIT_NANOSECONDS, "self_ns", "time", "Time"},
                   {SL_UNIT_COUNT, "files", "files", "Files"}},
    .keys = STACK_KEYS,
    .default_key = SL_KEY_GEM,
};

static const sl_subject requests = {
    .noun = "request",
    .quantities = {{SL_UNIT_NANOSECONDS, "cpu_ns", "CPU", "CPU time"},
                   {SL_UNIT_COUNT, "requests", "requests", "Requests"}},
    .keys = BIT(THREAD) | BIT(LABEL) | BIT(PATH),
    .default_key = SL_KEY_LABEL,
    .path_field = "within",
};

static const sl_subject compilations = {
    .noun = "method",
    .quantities = {{SL_UNIT_NANOSECONDS, "compile_ns", "time", "Time"},
                   {SL_UNIT_COUNT, "compiled_methods", "compiled", "Methods"}},
    .mode = SL_MODE_TIME,
    .keys = CODE_KEYS,
    .default_key = SL_KEY_METHOD,
};

static const sl_subject blocks = {
    .noun = "block",
    .quantities = {{SL_UNIT_BYTES, "bytes", "bytes", "Bytes"},
                   {SL_UNIT_COUNT, "blocks", "blocks", "Blocks"}},
    .mode = SL_MODE_NATIVE,
    .keys = STACK_KEYS | BIT(LIBRARY) | BIT(FUNCTION),
    .default_key = SL_KEY_FUNCTION,
};

static const sl_subject pages = {
    .noun = "page",
    .quantities = {{SL_UNIT_BYTES, "bytes", "bytes", "Bytes"},
                   {SL_UNIT_COUNT, "pages", "pages", "Pages"}},
    .keys = CODE_KEYS | BIT(STACK) | BIT(CLASS) | BIT(PATH),
    .default_key = SL_KEY_CLASS,
    .path_field = "cause",
};

// clang-format off
const sl_measure sl_measures[SL_MEASURES] = {
    [SL_MEASURE_ALLOCATED] = {
        "allocated", &objects, sl_read_allocations, SL_TIMING_FLOW,
        .knows_cycles = true,
        .view = "allocations",
        .question = "who allocates",
        .heading = "Allocated",
        .title = "Allocated",
        .meaning = "All that was allocated",
        .meaning_in_range = "Allocated in the range",
        .export_titles = {"Allocated bytes", "Allocated objects"},
        .pprof_types = {"alloc_space", "alloc_objects"},
    },
    [SL_MEASURE_LIVE] = {
        "live", &objects, sl_read_live, SL_TIMING_LEVEL,
        .knows_cycles = true,
        .view = "live",
        .question = "what is alive at the end",
        .heading = "Live at the end",
        .title = "Live",
        .meaning = "Alive after the last GC",
        .meaning_in_range = "Alive at the end of the range",
        .export_titles = {"Live bytes", "Live objects"},
        .pprof_types = {"inuse_space", "inuse_objects"},
    },
    [SL_MEASURE_PEAK] = {
        "peak", &objects, sl_read_peak, SL_TIMING_WHOLE_RUN,
        .knows_cycles = true,
        .has_part_sizes = true,
        .parts = {{NULL, "garbage_bytes", "garbage"}},
        .view = "peak",
        .question = "what was alive when the most was",
        .heading = "Live at the peak",
        .footnote = "A process's peak is the moment at which it had the most bytes alive.\n"
                    "Garbage that waited for a GC counts too, and has a column where it is known.",
        .title = "Peak",
        .meaning = "Alive at the moment when the most was",
        .export_titles = {"Bytes at the peak", "Objects at the peak"},
        .pprof_types = {"peak_space", "peak_objects"},
    },
    [SL_MEASURE_LIFETIMES] = {
        "lifetimes", &objects, sl_read_lifetimes, SL_TIMING_WHOLE_RUN,
        .knows_cycles = true,
        .has_part_shares = true,
        .parts = {{"died_after", "0", "0"}, {"died_after", "1-2", "1-2"},
                  {"died_after", "3-15", "3-15"}, {"died_after", "16+", "16+"},
                  {NULL, "live", "live"}},
        .view = "lifetimes",
        .question = "how many collections objects survive",
        .heading = "Lifetimes",
        .footnote = "Columns give the share of objects that died after surviving that many GCs.",
    },
    [SL_MEASURE_GROWTH] = {
        "growth", &objects, sl_read_growth, SL_TIMING_CHANGE, SL_MEASURE_LIVE,
        .knows_cycles = true,
        .view = "growth",
        .question = "what keeps growing: the leaks",
        .heading = "Growth",
        .footnote = "This is what the sites that leak gained in the second half of the run.",
        .title = "Growth",
        .meaning = "Steady growth in the second half of the run",
        .meaning_in_range = "The change in what is alive over the range",
        .export_titles = {"Growth in bytes", "Growth in objects"},
        .pprof_types = {"growth_space", "growth_objects"},
    },
    [SL_MEASURE_DEGRADED] = {
        "degraded", &objects, sl_read_degraded, SL_TIMING_FLOW,
        .heading = "Allocated straight into the old generation",
        .title = "Degraded",
        .meaning = "Allocated while the nursery was full",
    },
    [SL_MEASURE_PINNED] = {
        "pinned", &objects, sl_read_pinned, SL_TIMING_WHOLE_RUN,
        .heading = "Pinned in the nursery, at the worst",
        .title = "Pinned",
        .meaning = "Pinned in the nursery as it filled",
    },
    [SL_MEASURE_BUFFERS] = {
        "tlabs", &objects, sl_read_buffers, SL_TIMING_FLOW,
        .heading = "New TLABs, by the object that needed each",
    },
    [SL_MEASURE_STRAGGLERS] = {
        "stragglers", &objects, sl_read_stragglers, SL_TIMING_WHOLE_RUN,
        .heading = "Sparse pages",
        .title = "Sparse pages",
        .meaning = "Survivors on nearly empty pages, with their part of those",
    },
    [SL_MEASURE_GC] = {
        "gc", &collections, sl_read_collections, SL_TIMING_FLOW,
        .parts = {{NULL, "major_collections", "major"}},
        .view = "gc",
        .heading = "Collections",
        .title = "GC triggers",
        .meaning = "Collections, by the code that triggered them",
        .meaning_in_range = "Collections that began in the range",
        .export_titles = {"GC pauses", "Collections"},
        .pprof_types = {"pause", "collections"},
    },
    [SL_MEASURE_TIME] = {
        "time", &samples, sl_read_samples, SL_TIMING_FLOW,
        .parts = {[SL_STATE_RUNNING] = {"state_ns", "running", "running"},
                  [SL_STATE_GC] = {"state_ns", "gc", "GC"},
                  [SL_STATE_PROFILER] = {"state_ns", "profiler", "Slotlight"},
                  [SL_STATE_WAITING] = {"state_ns", "gvl_wait", "GVL wait"},
                  [SL_STATE_BLOCKED] = {"state_ns", "blocked", "blocked"}},
        .view = "time",
        .heading = "Time",
        .title = "Time",
        .meaning = "time", /* after its kind, such as "CPU" */
        .meaning_in_range = "time in the range",
        .export_titles = {"Time", "Samples"},
        .pprof_types = {"time", "samples"},
    },
    [SL_MEASURE_GVL] = {
        "gvl", &waits, sl_read_gvl_waits, SL_TIMING_FLOW,
        .view = "gvl",
        .question = "which code holds the GVL while other threads wait",
        .heading = "Waits for the GVL, by the code that held it",
        .footnote = "Each waiting thread counts. Only --time wall sees waits.",
        .title = "GVL held",
        .meaning = "Other threads' waits for the GVL, by the code that held it",
        .is_occasional = true,
        .export_titles = {"Waits for the GVL", "Samples"},
        .pprof_types = {"delay", "samples"},
    },
    [SL_MEASURE_JIT] = {
        "jit", &compilations, sl_read_compilations, SL_TIMING_FLOW,
        .heading = "JIT",
    },
    [SL_MEASURE_REQUIRES] = {
        "requires", &loads, sl_read_loads, SL_TIMING_FLOW,
        .view = "requires",
        .heading = "Loading",
        .title = "Loading",
        .meaning = "Each file's own time to load",
        .is_occasional = true,
        .export_titles = {"Time to load", "Files"},
        .pprof_types = {"load_time", "files"},
    },
    [SL_MEASURE_REQUESTS] = {
        "requests", &requests, sl_read_requests, SL_TIMING_FLOW,
        .heading = "Requests",
        .title = "Requests",
        .meaning = "Requests, jobs and tests",
    },
    [SL_MEASURE_NATIVE] = {
        "native", &blocks, sl_read_native, SL_TIMING_LEVEL,
        .view = "native",
        .heading = "Native memory at the end",
        .title = "Native",
        .meaning = "What C code holds at the end, outside any object",
        .meaning_in_range = "Native memory at the end of the range",
        .export_titles = {"Native bytes", "Native blocks"},
        .pprof_types = {"native_space", "native_blocks"},
    },
    [SL_MEASURE_NATIVE_GROWTH] = {
        "native_growth", &blocks, sl_read_native_growth, SL_TIMING_CHANGE, SL_MEASURE_NATIVE,
        .view = "native-growth",
        .heading = "Native growth",
        .title = "Native growth",
        .meaning = "The change in native memory over the second half of the run",
        .meaning_in_range = "The change in native memory over the range",
        .is_occasional = true,
        .export_titles = {"Native growth in bytes", "Native growth in blocks"},
        .pprof_types = {"native_growth_space", "native_growth_blocks"},
    },
    [SL_MEASURE_NATIVE_ALLOCATED] = {
        "native_allocated", &blocks, sl_read_native_allocations, SL_TIMING_FLOW,
        .view = "native-allocations",
        .heading = "Native memory allocated",
        .title = "Native allocated",
        .meaning = "All that C code allocated, outside any object",
        .meaning_in_range = "What C code allocated in the range",
        .is_occasional = true,
        .export_titles = {"Allocated native bytes", "Allocated native blocks"},
        .pprof_types = {"native_alloc_space", "native_alloc_blocks"},
    },
    [SL_MEASURE_NATIVE_LOST] = {
        "native_lost", &blocks, sl_read_native_lost, SL_TIMING_LEVEL,
        .heading = "Lost native memory",
        .title = "Lost",
        .meaning = "Native memory that nothing pointed to at the end",
    },
    [SL_MEASURE_SHARING] = {
        "sharing", &pages, sl_read_copies, SL_TIMING_WHOLE_RUN,
        .view = "sharing",
        .heading = "Copied since the fork",
        .title = "Copied",
        .meaning = "Shared pages that workers copied, by where the parent made what is on them",
    },
};
// clang-format on

const sl_quantity_info sl_total_quantity = {SL_UNIT_NANOSECONDS, "total_ns", "total", "Total time"};

const sl_quantity_info *sl_measure_quantity(const sl_measure *measure, sl_quantity quantity)
{
    return quantity == SL_COUNT && measure->subject->has_totals
               ? &sl_total_quantity
               : &measure->subject->quantities[quantity];
}

const char *sl_measure_options(const sl_measure *measure)
{
    static const char *const options[] = {[SL_MODE_ANY] = "",
                                          [SL_MODE_ALLOC] = "--alloc exact, sampled or light",
                                          [SL_MODE_TIME] = "--time cpu or --time wall",
                                          [SL_MODE_NATIVE] = "--native on"};
    return options[measure->subject->mode];
}

const char *sl_measure_option(const sl_measure *measure)
{
    static const char *const options[] = {[SL_MODE_ANY] = "",
                                          [SL_MODE_ALLOC] = "--alloc exact",
                                          [SL_MODE_TIME] = "--time wall",
                                          [SL_MODE_NATIVE] = "--native on"};
    return options[measure->subject->mode];
}
