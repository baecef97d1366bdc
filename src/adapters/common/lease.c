#include "adapters/common/lease.h"

#include <stdatomic.h>

enum {
    LEASE_SECONDS = 4,
};

static _Atomic uint64_t lease_id;
static atomic_uint silent_seconds;

void sl_lease_set(uint64_t id)
{
    silent_seconds = 0;
    lease_id = id;
}

uint64_t sl_lease_id(void)
{
    return lease_id;
}

void sl_lease_renew(uint64_t id)
{
    if (id == lease_id)
        silent_seconds = 0;
}

void sl_lease_count_second(void)
{
    silent_seconds++;
}

bool sl_lease_has_lapsed(void)
{
    return lease_id && silent_seconds >= LEASE_SECONDS;
}
