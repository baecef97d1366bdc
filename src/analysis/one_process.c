#include "analysis/one_process.h"

#include "reader/input_set.h"
#include "util/errors.h"

bool sl_filter_suits_whole_heap(const sl_filter *filter, const sl_sought *sought)
{
    const char *option = filter->thread       ? "thread"
                         : filter->label      ? "label"
                         : filter->class_name ? "class"
                         : filter->match      ? "match"
                                              : NULL;
    return !option || SL_FAIL("--%s can't narrow a %s, which is of a whole heap; try slotlight "
                              "report --view live --%s",
                              option, sought->name, option);
}

sl_range sl_one_process_range(const sl_one_process *process, const sl_filter *filter)
{
    sl_range range = filter->has_range ? filter->range : SL_ALL_TIME;
    return (sl_range){range.from_ns - sl_lesser_of(process->offset_ns, range.from_ns),
                      range.to_ns - sl_lesser_of(process->offset_ns, range.to_ns)};
}

void sl_one_process_free(sl_one_process *chosen)
{
    sl_recording_free(&chosen->recording);
    free(chosen->path);
    *chosen = (sl_one_process){0};
}

typedef struct {
    const sl_filter *filter;
    const sl_sought *sought;
    size_t passed;  /* --pid */
    size_t found;   /* of those, that have what is sought */
    sl_draft names; /* of those */
} search;

/* Takes `next` over. It keeps the first recording until one is found. */
static void consider(search *state, sl_one_process *chosen, sl_one_process next)
{
    const sl_recording *recording = &next.recording;
    bool passes = sl_filter_keeps_process(state->filter, recording->pid);
    bool is_found =
        passes && state->sought->is_in(recording, sl_one_process_range(&next, state->filter));
    if (is_found)
        fprintf(state->names.out, "%spid %u in %s", state->found++ ? ", " : "",
                (unsigned)recording->pid, next.path);
    bool is_kept = (passes && state->passed++ == 0) || is_found;
    sl_one_process_free(is_kept ? chosen : &next);
    if (is_kept)
        *chosen = next;
}

static bool conclude(const search *state, const char *names)
{
    const sl_sought *sought = state->sought;
    if (state->passed == 0)
        return SL_FAIL("--pid %u is in none of these recordings", (unsigned)state->filter->pids[0]);
    if (state->found > 1)
        return SL_FAIL("%zu recordings have a %s; pick one with --pid, or name one %s: %s",
                       state->found, sought->name, sought->files, names);
    return state->found || state->passed == 1 ||
           SL_FAIL("none of these %zu recordings has a %s%s; %s", state->passed, sought->name,
                   state->filter->has_range ? " in that time" : "", sought->advice);
}

bool sl_one_process_open(sl_one_process *chosen, char *const *paths, size_t count,
                         const sl_filter *filter, const sl_sought *sought)
{
    *chosen = (sl_one_process){0};
    sl_input_set inputs = sl_input_set_new(paths, count);
    sl_vector identities = sl_input_set_identities(&inputs);
    search state = {filter, sought, .passed = 0};
    sl_draft_open(&state.names);
    bool are_read = true;
    while (are_read && sl_input_set_has_more(&inputs)) {
        sl_one_process next;
        const char *path = NULL;
        are_read = sl_input_set_open_next(&inputs, &next.recording, &path);
        next.path = sl_format("%s", path);
        next.offset_ns = sl_run_offset_ns(&identities, &next.recording);
        consider(&state, chosen, next);
    }
    char *names = sl_draft_close(&state.names);
    bool is_chosen = are_read && conclude(&state, names);
    free(names);
    sl_vector_free(&identities);
    sl_input_set_free(&inputs);
    return is_chosen;
}
