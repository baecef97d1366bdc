#include "adapters/ruby/objects/shared_buffers.h"

#include <errno.h>

#include "adapters/ruby/core/session.h"
#include "adapters/ruby/vm/heap.h"
#include "base/os.h"

enum {
    /* Searching the old for an owner reads each of them, which smaller buffers are not worth. */
    OLD_SEARCH_BYTES = 64 * 1024,
    /* Early reports get a hundredth of the time, after this much. */
    FIRST_REPORTS_NS = 50000000,
    REPORT_TIME_SHARE = 100,
};

sl_buffer_watch sl_shared_buffers_watch;

static sl_lane *lane; /* NULL unless objects are counted */
static sl_classifier *classify;
static sl_buffer_moves moves;
static bool tracks_all_owners;
static uint64_t start_ns;
static uint64_t spent_ns;

static uint64_t measure_buffer(uintptr_t root)
{
    return sl_vm_root_bytes(root);
}

/* For light mode, whose hook is mostly off. An object that has lost its buffer and points to a root
 * with one as big is taken to have given it to that root. Wide encodings have longer terminators.
 */
static uintptr_t find_root(uintptr_t object, uint64_t lost_bytes)
{
    VALUE root = sl_vm_knows_buffers ? sl_vm_root_of(object) : 0;
    bool has_it = root && sl_vm_is_root(root) && sl_vm_root_bytes(root) + 3 >= lost_bytes;
    return has_it ? root : 0;
}

void sl_shared_buffers_attach(void)
{
    sl_buffer_watch_forget(&sl_shared_buffers_watch);
}

void sl_shared_buffers_start(sl_lane *counting_lane, sl_classifier *classifier)
{
    lane = sl_session_counts_objects() ? counting_lane : NULL;
    classify = classifier;
    start_ns = sl_os_monotonic_ns();
    spent_ns = 0;
    tracks_all_owners = false;
    sl_buffer_moves_reset(&moves);
    sl_recorder_follow_buffers(sl_session.recorder, measure_buffer,
                               sl_session.settings.alloc == SL_ALLOC_LIGHT ? find_root : NULL);
    if (lane && !sl_vm_knows_buffers)
        sl_recorder_warn(sl_session.recorder, "shared buffers",
                         "this Ruby shares strings and arrays in an unknown way, so their bytes "
                         "may be charged to the code that shared them");
}

void sl_shared_buffers_stop(void)
{
    lane = NULL;
    sl_buffer_moves_reset(&moves);
}

void sl_shared_buffers_note_early_start(void)
{
    tracks_all_owners = sl_session.settings.alloc == SL_ALLOC_EXACT;
}

void sl_shared_buffers_finish_root(void)
{
    sl_root_birth birth;
    int saved_errno = errno;
    if (sl_buffer_watch_finish(&sl_shared_buffers_watch, &birth) && sl_session_enter()) {
        if (lane && sl_lane_mark_holder(lane, birth.root) == SL_OK &&
            !sl_buffer_moves_add(&moves, &birth))
            sl_session_fail_for_memory();
        sl_session_leave();
    }
    errno = saved_errno;
}

void sl_shared_buffers_before_sweep(void)
{
    sl_shared_buffers_finish_root();
    sl_buffer_watch_forget(&sl_shared_buffers_watch);
}

static uintptr_t offer(uintptr_t object)
{
    if (moves.ownerless.count > 0)
        sl_buffer_moves_offer(&moves, object);
    return object;
}

/* An owner that was not found is either untracked, or has been changed since. Where it can only be
 * the second, the root's own site is the nearest one, and the bytes must not vanish. */
static VALUE owner_of(const sl_root_birth *birth)
{
    return birth->owner || !tracks_all_owners ? birth->owner : birth->root;
}

/* A root that is empty again was only for the length of a call, such as a `write`. */
static bool list_moves(sl_vector *listed)
{
    for (size_t i = 0; i < moves.list.count; i++) {
        const sl_root_birth *birth = sl_vector_at(&moves.list, i);
        VALUE owner = sl_vm_root_bytes(birth->root) > 0 ? owner_of(birth) : 0;
        if (owner && !sl_vector_push(
                         listed, &(sl_buffer_move){owner, birth->root, sl_heap_slot_size(owner)}))
            return false;
    }
    return true;
}

void sl_shared_buffers_report(void)
{
    if (moves.list.count == 0)
        return;
    if (moves.ownerless.count > 0)
        sl_recorder_visit(sl_session.recorder, moves.ownerless_bytes >= OLD_SEARCH_BYTES, offer);
    sl_vector listed = SL_VECTOR_OF(sl_buffer_move);
    if (!list_moves(&listed))
        sl_session_fail_for_memory();
    sl_lane_move_buffers(lane, listed.items, listed.count);
    sl_vector_free(&listed);
    sl_buffer_moves_reset(&moves);
}

void sl_shared_buffers_catch_up(bool is_needed)
{
    /* With Ractors only the VM's lock covers the watch, and a job does not hold that. */
    if (!sl_session.has_ractors)
        sl_shared_buffers_finish_root();
    if (moves.list.count == 0)
        return;
    uint64_t now_ns = sl_os_monotonic_ns();
    if (!is_needed && spent_ns > FIRST_REPORTS_NS + (now_ns - start_ns) / REPORT_TIME_SHARE)
        return;
    sl_lane_reclassify(lane, classify);
    sl_shared_buffers_report();
    spent_ns += sl_os_monotonic_ns() - now_ns;
}

void sl_shared_buffers_visit(sl_visitor *visit)
{
    sl_buffer_moves_visit(&moves, visit);
}
