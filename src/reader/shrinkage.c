/* An origin's net total at any event is the lowest that its running total will ever be again. */
#include "reader/shrinkage.h"

#include <math.h>

#include "util/containers.h"

/* An event that lowered its origin's total. */
typedef struct {
    size_t origin;
    double lowest; /* total, from here on */
    size_t next;   /* of the same origin, from 1 */
} dip;

typedef struct {
    double total;
    size_t first_dip; /* from 1 */
} history;

sl_shrinkage sl_shrinkage_new(void)
{
    return (sl_shrinkage){SL_VECTOR_OF(history), SL_VECTOR_OF(dip)};
}

static double change_of(const sl_event *event)
{
    return event->kind == SL_EVENT_ALLOCATED ? event->bytes : event->gained_bytes;
}

static dip *dip_at(const sl_shrinkage *shrinkage, size_t number)
{
    return sl_vector_at(&shrinkage->dips, number - 1);
}

void sl_shrinkage_note(void *shrinkage, const sl_event *event)
{
    sl_shrinkage *all = shrinkage;
    if (event->kind == SL_EVENT_COLLECTION)
        return;
    history *own = sl_reach(&all->origins, event->origin);
    own->total += change_of(event);
    if (change_of(event) < 0)
        sl_append(&all->dips, &(dip){event->origin, own->total, 0});
}

void sl_shrinkage_finish(sl_shrinkage *shrinkage)
{
    for (size_t number = shrinkage->dips.count; number > 0; number--) {
        dip *own = dip_at(shrinkage, number);
        history *origin = sl_vector_at(&shrinkage->origins, own->origin);
        own->next = origin->first_dip;
        origin->first_dip = number;
        if (own->next)
            own->lowest = fmin(own->lowest, dip_at(shrinkage, own->next)->lowest);
    }
}

double sl_shrinkage_net(const sl_shrinkage *shrinkage, sl_net_bytes *so_far, const sl_event *event)
{
    const history *origin = sl_vector_at(&shrinkage->origins, event->origin);
    if (!origin->first_dip)
        return change_of(event);
    size_t next = so_far->last_dip ? dip_at(shrinkage, so_far->last_dip)->next : origin->first_dip;
    so_far->total += change_of(event);
    if (change_of(event) < 0)
        so_far->last_dip = next;
    double lowest = next ? fmin(so_far->total, dip_at(shrinkage, next)->lowest) : so_far->total;
    /* In a later piece alone, objects can lose bytes that an earlier one gave them. */
    double before = so_far->net_total;
    so_far->net_total = fmax(lowest, fmin(origin->total, 0));
    return so_far->net_total - before;
}
