/* Recordings, through every command that reads one. The run id's first byte picks the command. */
#include "base/compiler.h"
#include "format/format.h"
#include "harness.h"

static const char *const commands[] = {
    "report INPUT",
    "report INPUT --json",
    "report INPUT INPUT --view allocations --by stack --top 3",
    "report INPUT --view allocations --by label --json",
    "report INPUT --view live --by gem --app",
    "report INPUT --view peak --by thread",
    "report INPUT --view lifetimes --by class",
    "report INPUT --view growth --by method",
    "report INPUT --view gc",
    "report INPUT --view gc --json --timeline",
    "report INPUT --view paths --by file",
    "report INPUT --view degraded",
    "report INPUT --view fragmentation",
    "report INPUT --view time --tree",
    "report INPUT --view time --focus Shop.add_up",
    "report INPUT --view time --json --timeline",
    "report INPUT --view threads",
    "report INPUT --view jit",
    "html INPUT -o -",
    "heap INPUT",
    "heap INPUT --why Session --json",
    "heap INPUT --since 1",
    "diff INPUT other.slot",
    "diff other.slot INPUT --view time --json",
    "diff INPUT other.slot --view live -o -",
    "check INPUT --budget shop.budget --allow-incomplete",
    "top INPUT --once",
    "export INPUT --format pprof",
    "export INPUT --format collapsed --view growth",
    "export INPUT --format speedscope",
    "export INPUT --format chrome",
    "export INPUT --format firefox",
    "export INPUT --format heapsnapshot",
    "export INPUT --format gc-tsv --rusage",
    "heapmap INPUT --color class --format ppm -o frames",
    "report INPUT --view native",
    "report INPUT --view native --by library --from 1ms --json",
    "report INPUT --view native --tree",
    "diff INPUT INPUT --view native --by library",
    "export INPUT --format pprof --view native",
    "report INPUT --view memory",
    "report INPUT other.slot --view memory --from 1ms --json",
    "report INPUT INPUT --view sharing",
    "report INPUT --view requires",
    "report INPUT --view requires --by gem --json",
    "report INPUT --view gvl",
    "report INPUT --view time --by label",
    "report INPUT --view live --by label --from 10ms --to 0.4s",
    "report INPUT --view growth --from 10ms",
    "diff INPUT INPUT --by label --json",
    "heap INPUT --why workers.rb:12",
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    uint8_t choice = size > SL_RUN_OFFSET ? bytes[SL_RUN_OFFSET] : 0;
    fuzz_command(commands[choice % SL_COUNT_OF(commands)], bytes, size);
    return 0;
}
