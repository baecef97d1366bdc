/* Optional: every object and its references, for `slotlight heap`.
 *
 * Take a snapshot directly after a full collection: begin, add each object and root in any order,
 * and end. One thread at a time. Objects are known by their addresses, which are multiples of 8 and
 * are the numbers that lanes were given. */
#ifndef SLOTLIGHT_SNAPSHOTS_H
#define SLOTLIGHT_SNAPSHOTS_H

#include "recorder.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef uint32_t sl_type_id; /* valid in one snapshot */

/* How paths from the roots treat objects of a type. These values are stored in recordings. */
enum {
    SL_TYPE_ROOT = 1,   /* no object: it has no address, and its title is the root's name */
    SL_TYPE_FOLDED = 2, /* the runtime's own link, which a path leaves out */
    SL_TYPE_LAST_RESORT =
        4,              /* a stack or a cache: a path goes through it only if none other does */
    SL_TYPE_ANCHOR = 8, /* with a title it needs no path to it, as a named class does not */
    SL_TYPE_KEYED = 16, /* its labels that begin with "[" are keys, of which a path shows few */
    /* A root of words that may be stale. It counts for retained sizes only where nothing else holds
     * an object. */
    SL_TYPE_CONSERVATIVE = 32,
};

typedef struct {
    uintptr_t target;
    sl_name_id label; /* a field's or variable's name, or 0 */
} sl_reference;

typedef struct {
    uintptr_t address;
    uint64_t bytes;
    sl_type_id type;
    sl_text title; /* a class's or thread's own name, or empty; it is cut at 200 bytes */

    /* Only strong ones. Of two to one target, a path names the first. */
    const sl_reference *references;
    size_t reference_count;
} sl_object;

/* Begins a snapshot. It notes where each tracked object was allocated, so none may have moved since
 * the last collection.
 */
sl_status sl_snapshot_begin(sl_recorder *recorder);

/* Adds a type. Every object of the type also refers to `class_object`, unless that is 0. */
sl_type_id sl_snapshot_add_type(sl_recorder *recorder, sl_text class_name, uintptr_t class_object,
                                unsigned flags);

/* Adds an object. One with the address and type of the one before it adds references to that one.
 */
sl_status sl_snapshot_add_object(sl_recorder *recorder, const sl_object *object);

/* Ends the snapshot. One that is never ended counts for nothing. */
sl_status sl_snapshot_end(sl_recorder *recorder);

#ifdef __cplusplus
}
#endif

#endif
