/* The collections that more room would make rarer, and what they cost. */
#ifndef SL_DIAGNOSIS_GC_WORKLOAD_H
#define SL_DIAGNOSIS_GC_WORKLOAD_H

#include "analysis/cost.h"

typedef struct {
    double collections; /* for want of room, or past a limit on malloc */
    double for_slots;   /* those of them that Ruby ran for want of a slot */
    double pause_ns;

    /* The CPU time of the marking that each of them does anew. Sweeping is left out, and so is the
     * marking of objects that grow old, since those take as long in fewer collections. */
    double repeated_ns;
    double cpu_share; /* of the pauses: less than 1 if the process had to wait for a core */

    /* Where objects without write barriers may cost time, as pauses: the major collections that
     * Ruby runs for their sake, and the minor ones that mark many objects which are not old. */
    sl_amount shady_majors;
    sl_amount long_minors;
    double not_old; /* the sum of those objects over the long minor ones */

    /* From one of them to the next. */
    double objects;
    double malloc_bytes; /* 0 if malloc was not sampled */
    double block_bytes;  /* the size of the block that a byte of those is in, on average */
} sl_gc_workload;

sl_gc_workload sl_gc_workload_of(const sl_recording *recording);

#endif
