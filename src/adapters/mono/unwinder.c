#include "adapters/mono/unwinder.h"

#include "base/os.h"

enum {
    SITE_CACHE_BITS = 12,
};

/* One thread's copies of the shared sites, which it reads with no lock. A pair fills one line of
 * the processor's cache, and keeps two sites from evicting each other. */
typedef struct {
    _Alignas(64) sl_site pairs[1 << SITE_CACHE_BITS][2];
    sl_site transient;
} site_cache;

struct sl_unwinder {
    site_cache sites;
    unsigned version;
    sl_vector walked; /* levels, newest first; `depth` of them are in use */
    size_t depth;
    sl_last_stack last;
    sl_method_info top;
    uintptr_t last_high; /* where its view ended, or 0 if no stack may join it */
};

static sl_unwinder *create(void)
{
    sl_unwinder *unwinder = sl_os_pages_allocate(sizeof *unwinder);
    if (!unwinder)
        return NULL;
    unwinder->walked = SL_VECTOR_OF(sl_level);
    return sl_last_stack_open(&unwinder->last) ? unwinder : NULL;
}

/* Its sites go at its next run, since each recording has a new `sl_sites_version`. */
sl_unwinder *sl_unwinder_renew(sl_unwinder *unwinder)
{
    if (!unwinder)
        return create();
    sl_last_stack_forget(&unwinder->last);
    return unwinder;
}

sl_method_info sl_unwinder_top(const sl_unwinder *unwinder)
{
    return unwinder->top;
}

sl_last_stack *sl_unwinder_last(sl_unwinder *unwinder)
{
    return &unwinder->last;
}

SL_SLOW_PATH static bool grow(sl_vector *levels)
{
    if (sl_vector_extend(levels, levels->count + 64))
        return true;
    sl_mono_fail_for_memory();
    return false;
}

/* Returns NULL when memory runs out. */
static inline sl_level *add_level(sl_unwinder *unwinder)
{
    if (unwinder->depth == unwinder->walked.count && !grow(&unwinder->walked))
        return NULL;
    return (sl_level *)unwinder->walked.items + unwinder->depth++;
}

/* Puts the walked levels on the oldest `kept` of the last stack. */
static void keep_levels(sl_unwinder *unwinder, size_t kept, uintptr_t high)
{
    if (sl_last_stack_replace(&unwinder->last, kept, unwinder->walked.items, unwinder->depth))
        unwinder->last_high = high;
    else
        sl_mono_fail_for_memory();
}

/* ---- The fast walk ---- */

SL_SLOW_PATH static const sl_site *load_site(site_cache *cache, sl_site pair[2], uintptr_t address,
                                             bool is_next)
{
    sl_site site = sl_sites_find(address, is_next);
    if (site.info.is_transient) {
        cache->transient = site;
        return &cache->transient;
    }
    pair[1] = pair[0];
    pair[0] = site;
    return pair;
}

/* The address is not 0. The site lasts until the next call. */
static inline const sl_site *find_site(site_cache *cache, uintptr_t address, bool is_next)
{
    sl_site *pair = cache->pairs[address * SL_HASH_MULTIPLIER >> (64 - SITE_CACHE_BITS)];
    const sl_site *site = &pair[pair[0].address != address];
    return site->address == address ? site : load_site(cache, pair, address, is_next);
}

static inline bool leave_frame(sl_stack_view *view, sl_frame_rule rule)
{
    uintptr_t base = rule.uses_bp ? view->bp : view->sp;
    uintptr_t return_slot = base + rule.size;
    if (!rule.is_known || base < view->sp || !sl_stack_view_read(view, return_slot, &view->ip) ||
        (rule.has_saved_bp && !sl_stack_view_read(view, base + rule.bp_offset, &view->bp)))
        return false;
    view->ip--;
    view->sp = return_slot + sizeof return_slot;
    return true;
}

/* The wrappers above the newest frame add nothing to a stack, and are not kept. */
static inline bool note_level(sl_unwinder *unwinder, const sl_stack_view *view, const sl_site *site)
{
    if (!site->info.frame && !unwinder->depth)
        return true;
    sl_level *added = add_level(unwinder);
    if (!added)
        return false;
    added->address = site->info.is_transient ? SL_NO_ADDRESS : view->ip;
    added->sp = view->sp;
    added->bp = view->bp;
    added->rule = site->rule;
    added->is_native = !site->method;
    added->frame = site->info.frame;
    return true;
}

/* Native code calls only entry wrappers, so any other frame with a native caller was misread. */
static bool walk(sl_unwinder *unwinder, sl_stack_view *view, bool is_next, sl_vector *visited)
{
    static const sl_site in_transition;
    bool has_top = false;
    bool may_be_native = true;
    size_t shared = visited || view->high != unwinder->last_high ? 0 : unwinder->last.depth;
    unwinder->depth = 0;
    unwinder->top = in_transition.info;
    for (; !unwinder->depth || !sl_last_stack_is_joined(&unwinder->last, view, &shared);
         is_next = false) {
        const sl_site *site =
            view->ip ? find_site(&unwinder->sites, view->ip, is_next) : &in_transition;
        if (!note_level(unwinder, view, site) || (!site->method && !may_be_native))
            return false;
        if (!site->method) {
            if (sl_stack_view_cross(view))
                continue;
            shared = 0;
            break;
        }
        if (!has_top)
            unwinder->top = site->info;
        has_top = true;
        may_be_native = site->info.is_entry;
        if ((visited && !sl_vector_push(visited, site)) || !leave_frame(view, site->rule))
            return false;
    }
    keep_levels(unwinder, shared, view->high);
    return true;
}

/* Managed code calls stubs and some C functions with no transition. If one has pushed nothing, its
 * caller is on top of the stack. */
static bool walk_from_anywhere(sl_unwinder *unwinder, sl_stack_view *view)
{
    sl_stack_view start = *view;
    bool is_managed = find_site(&unwinder->sites, view->ip, true)->method;
    if (is_managed ||
        (leave_frame(&start, (sl_frame_rule){.is_known = true}) && start.ip > UINT16_MAX &&
         find_site(&unwinder->sites, start.ip, false)->method)) {
        if (walk(unwinder, &start, is_managed, NULL))
            return true;
    }
    view->ip = 0;
    return walk(unwinder, view, false, NULL);
}

bool sl_unwinder_run(sl_unwinder *unwinder, sl_stack_view *view, sl_vector *visited)
{
    unsigned version = sl_sites_version;
    if (SL_UNLIKELY(unwinder->version != version)) {
        memset(&unwinder->sites, 0, sizeof unwinder->sites);
        unwinder->last_high = 0;
        unwinder->version = version;
    }
    return view->ip ? walk_from_anywhere(unwinder, view) : walk(unwinder, view, false, visited);
}

sl_stack_id sl_unwinder_find(sl_unwinder *unwinder, sl_stack_view view)
{
    return sl_unwinder_run(unwinder, &view, NULL) ? sl_last_stack_intern(&unwinder->last) : 0;
}

/* ---- Mono's walker ---- */

static int32_t add_walked_frame(MonoMethod *method, int32_t offset, SL_UNUSED int32_t il_offset,
                                SL_UNUSED int32_t is_managed, void *unwinder)
{
    sl_frame_id frame = sl_sites_describe(method, (uint32_t)offset).frame;
    sl_level *added = add_level(unwinder);
    if (added)
        *added = (sl_level){.address = SL_NO_ADDRESS, .frame = frame};
    return false;
}

void sl_unwinder_ask_mono(sl_unwinder *unwinder)
{
    unwinder->depth = 0;
    if (mono_domain_get())
        mono_stack_walk_no_il(add_walked_frame, unwinder);
    keep_levels(unwinder, 0, 0);
}
