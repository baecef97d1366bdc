#include "adapters/mono/stacks.h"

enum {
    /* The self-test checks this many captures in a row, and then a few on each thread. */
    FIRST_CHECKS = 64,
    UNCHECKED_RUN = 1 << 14,
};

static _Atomic sl_stack_mode mode;
static atomic_uint checks;

static void use(sl_stack_mode chosen)
{
    mode = chosen;
    sl_recorder_describe(sl_mono.recorder, "stacks", sl_text_in_utf8(sl_stack_modes[chosen]));
}

void sl_mono_stacks_start(void)
{
    checks = 0;
    use(sl_mono.settings.stacks);
}

bool sl_mono_stacks_are_readable(void)
{
    return mode != SL_STACKS_PUBLIC;
}

/* The interpreter can fail a self-test before Mono says that it is up. */
static void fall_back(const char *warning)
{
    if (mono_use_interpreter)
        warning = "Mono's interpreter gives no stacks, so objects, GCs and time have no code";
    use(SL_STACKS_PUBLIC);
    SL_MONO_WARN_ONCE("stacks", warning);
}

void sl_mono_stacks_warn_if_slow(void)
{
    if (mono_use_interpreter || mode == SL_STACKS_PUBLIC || !sl_layout_knows_transitions() ||
        !SL_MONO_IS_X86_64)
        fall_back("only Mono's own slow walker reads stacks, so GCs and time have no code");
}

typedef struct {
    sl_vector visited; /* sl_site */
    size_t compared;
    bool has_differed;
} comparison;

/* For shared generic code Mono gives the instance, which has the same token. */
static int32_t compare_frame(MonoMethod *method, int32_t offset, SL_UNUSED int32_t il_offset,
                             SL_UNUSED int32_t is_managed, void *context)
{
    comparison *both = context;
    const sl_site *site = both->compared < both->visited.count
                              ? sl_vector_at(&both->visited, both->compared++)
                              : NULL;
    both->has_differed = !site || sl_sites_offset(site->address) != offset ||
                         mono_method_get_token(site->method) != mono_method_get_token(method);
    return both->has_differed;
}

SL_SLOW_PATH static bool capture_and_check(sl_mutator *own)
{
    own->until_check = mode == SL_STACKS_CHECKED || ++checks < FIRST_CHECKS ? 0 : UNCHECKED_RUN;
    comparison both = {.visited = SL_VECTOR_OF(sl_site)};
    sl_stack_view view = sl_mutator_view(own);
    sl_stack_id retraced = sl_unwinder_find(own->unwinder, view);
    bool is_whole = sl_unwinder_run(own->unwinder, &view, &both.visited);
    if (is_whole)
        mono_stack_walk_no_il(compare_frame, &both);
    bool is_confirmed = is_whole &&
                        sl_last_stack_intern(sl_unwinder_last(own->unwinder)) == retraced &&
                        !both.has_differed && both.compared == both.visited.count;
    sl_vector_free(&both.visited);
    if (!is_confirmed && (is_whole || mode == SL_STACKS_CHECKED) && sl_mono_is_recording())
        fall_back("the fast unwinder failed its self-test, so Mono's slower one took over; "
                  "stacks before that may be wrong, and later GCs and time have none");
    return is_confirmed;
}

void sl_mono_stacks_capture(sl_mutator *own)
{
    bool is_whole = false;
    if (mode != SL_STACKS_PUBLIC && own->transitions && SL_MONO_IS_X86_64) {
        sl_stack_view view = sl_mutator_view(own);
        is_whole = own->until_check-- ? sl_unwinder_run(own->unwinder, &view, NULL)
                                      : capture_and_check(own);
    }
    if (!is_whole)
        sl_unwinder_ask_mono(own->unwinder);
}
