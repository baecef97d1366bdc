#include "diagnosis/finding_text.h"

static char *describe_trigger(const sl_finding *finding, const char *method, const char *share)
{
    const sl_figures *own = &finding->row->figures;
    const sl_figures *all = &finding->ranking->total;
    bool are_full = own->parts[0] == own->amount.count;
    return sl_format("%s triggers %s of %s%s GCs, by %s: %s of the pause time", method,
                     sl_format_count(own->amount.count).text,
                     sl_format_count(are_full ? all->parts[0] : all->amount.count).text,
                     are_full ? " major" : "",
                     sl_ranking_text(finding->ranking, finding->row->key.split), share);
}

static sl_short_text describe_start(const sl_profile *profile, size_t index)
{
    const sl_process_spell *own = sl_vector_at(&profile->nursery.spells, index);
    sl_short_text start = sl_format_duration((double)own->spell.start_ns);
    size_t size = strlen(start.text);
    if (profile->processes.count > 1)
        snprintf(start.text + size, sizeof start.text - size, " (pid %u)", (unsigned)own->pid);
    return start;
}

static char *describe_starts(const sl_profile *profile)
{
    size_t count = profile->nursery.spells.count;
    sl_short_text first = describe_start(profile, 0);
    sl_short_text last = describe_start(profile, count - 1);
    if (count == 1)
        return sl_format("it began at %s", first.text);
    if (count == 2)
        return sl_format("they began at %s and %s", first.text, last.text);
    if (count == 3)
        return sl_format("they began at %s, %s and %s", first.text, describe_start(profile, 1).text,
                         last.text);
    return sl_format("the first began at %s and the last at %s", first.text, last.text);
}

static char *describe_spells(const sl_finding *finding, const sl_profile *profile,
                             const char *method, const char *share)
{
    const sl_nursery_profile *nursery = &profile->nursery;
    char *starts = describe_starts(profile);
    char *sentence =
        sl_format("The GC ran degraded for %s in %s; %s; %s made %s of the %s in %s",
                  sl_format_duration(nursery->degraded_ns).text,
                  sl_format_counted((double)nursery->spells.count, "spell").text, starts, method,
                  share, sl_format_bytes(finding->ranking->total.amount.size).text,
                  nursery->spells.count == 1 ? "it" : "them");
    free(starts);
    return sentence;
}

char *sl_finding_sentence(const sl_finding *finding, const sl_profile *profile)
{
    const sl_amount *amount = &finding->row->figures.amount;
    const char *method = sl_ranking_method(finding->ranking, finding->row);
    /* Such as <main> and <top (required)>. */
    if (*method == '<')
        method = "Top-level code";
    sl_short_text share = sl_format_percent(sl_ranking_share(finding->ranking, finding->row));
    sl_short_text bytes = sl_format_bytes(amount->size);
    sl_short_text objects = sl_format_counted(amount->count, "object");
    switch (finding->kind) {
    case SL_FINDING_DEGRADED:
        return describe_spells(finding, profile, method, share.text);
    case SL_FINDING_PINNED:
        return sl_format("%s made %s of what is pinned in the nursery: %s in %s", method,
                         share.text, bytes.text, objects.text);
    case SL_FINDING_GROWTH:
        if (amount->count <= 0)
            return sl_format("%s made an object that keeps growing: %s more in the second half",
                             method, bytes.text);
        return sl_format("%s keeps growing: %s more in the second half of the run", method,
                         bytes.text);
    case SL_FINDING_GC:
        return describe_trigger(finding, method, share.text);
    case SL_FINDING_PEAK:
        return sl_format("%s made %s of a %s peak", method, share.text,
                         sl_format_bytes(finding->ranking->total.amount.size).text);
    case SL_FINDING_LIVE:
        return sl_format("%s made %s of what stays alive: %s", method, share.text, bytes.text);
    case SL_FINDING_OWN_CODE:
        return sl_format("%s is your code behind %s of the bytes", method, share.text);
    case SL_FINDING_OBJECTS:
        return sl_format("%s allocates %s of the objects: %s", method, share.text, objects.text);
    default:
        return sl_format("%s allocates %s of the bytes: %s", method, share.text, bytes.text);
    }
}
