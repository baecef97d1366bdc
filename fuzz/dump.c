/* Files of ObjectSpace.dump_all. The size picks the command. */
#include "base/compiler.h"
#include "harness.h"

static const char *const commands[] = {
    "heap INPUT",
    "heap INPUT --json --top 0",
    "heap INPUT --why Fuzz::Session",
    "heap INPUT --why String --json --by method",
    "heap INPUT --since other.json",
    "export INPUT --format heapsnapshot",
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_command(commands[size % SL_COUNT_OF(commands)], bytes, size);
    return 0;
}
