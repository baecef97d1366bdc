/* Budgets. One that parses is also held against a recording. */
#include <math.h>

#include "compare/budget.h"
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    sl_budget budget;
    bool is_parsed = sl_budget_parse(&budget, "budget", (const char *)bytes, size);
    for (size_t i = 0; is_parsed && i < budget.limits.count; i++) {
        const sl_limit *limit = sl_vector_at(&budget.limits, i);
        FUZZ_REQUIRE(limit->figure < SL_FIGURE_COUNT && isfinite(limit->most) && limit->most >= 0);
    }
    if (is_parsed)
        fuzz_command(size % 2 ? "check other.slot --budget INPUT --json"
                              : "check other.slot --budget INPUT",
                     bytes, size);
    sl_budget_free(&budget);
    return 0;
}
