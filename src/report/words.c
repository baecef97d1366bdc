#include "report/words.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/alloc.h"

SL_PRINTF(1, 2) static sl_short_text word(const char *format, ...)
{
    sl_short_text result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

sl_short_text sl_format_count(double count)
{
    sl_short_text digits = word("%.0f", fmin(fabs(count), 1e18));
    sl_short_text grouped = {""};
    char *out = grouped.text;
    if (count <= -1)
        *out++ = '-';
    for (size_t left = strlen(digits.text), i = 0; left > 0; left--, i++) {
        if (i > 0 && left % 3 == 0)
            *out++ = ',';
        *out++ = digits.text[i];
    }
    return grouped;
}

sl_short_text sl_format_counted(double count, const char *noun)
{
    const char *plural = noun[strlen(noun) - 1] == 's' ? "es" : "s";
    return word("%s %s%s", sl_format_count(count).text, noun, count == 1 ? "" : plural);
}

sl_short_text sl_format_bytes(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB"};
    size_t unit = 0;
    for (; fabs(bytes) >= 999.95 && unit + 1 < SL_COUNT_OF(units); unit++)
        bytes /= 1000;
    return word("%.*f %s", unit ? 1 : 0, bytes, units[unit]);
}

sl_short_text sl_format_percent(double share)
{
    if (share > 0 && share < 0.005)
        return word("<1%%");
    return share >= 0.995 && share < 1 ? word(">99%%") : word("%.0f%%", share * 100);
}

sl_short_text sl_format_part(double part, double whole)
{
    return word("%.1f%%", whole > 0 ? 100 * part / whole : 0);
}

sl_short_text sl_format_duration(double ns)
{
    double seconds = ns / 1e9;
    if (seconds < 0.001)
        return word("%.0f us", ns / 1000);
    if (seconds < 1)
        return word("%.*f ms", seconds < 0.01, seconds * 1000);
    if (seconds < 120)
        return word("%.1f s", seconds);
    return seconds < 7200 ? word("%.1f min", seconds / 60) : word("%.1f h", seconds / 3600);
}

sl_short_text sl_word_error(const sl_figures *figures, bool of_objects)
{
    sl_amount error = sl_figures_error(figures);
    double size = fabs(of_objects ? figures->amount.objects : figures->amount.bytes);
    double share = (of_objects ? error.objects : error.bytes) / fmax(size, 1);
    return word("+-%.0f%%", ceil(share * 100));
}

const char *sl_word_code(sl_code_kind kind)
{
    static const char *const words[] = {[SL_CODE_APP] = "app",
                                        [SL_CODE_PACKAGE] = "gem",
                                        [SL_CODE_STDLIB] = "stdlib",
                                        [SL_CODE_BUILTIN] = "builtin"};
    return words[kind];
}

const char *sl_word_state(sl_thread_state state)
{
    static const char *const words[] = {[SL_STATE_RUNNING] = "running",
                                        [SL_STATE_GC] = "GC",
                                        [SL_STATE_PROFILER] = "Slotlight",
                                        [SL_STATE_WAITING] = "GVL wait",
                                        [SL_STATE_BLOCKED] = "blocked"};
    return words[state];
}

const char *sl_shorten_path(const char *path)
{
    static char directory[PATH_MAX];
    if (!directory[0] && !getcwd(directory, sizeof directory))
        return path;
    size_t size = strlen(directory);
    return strncmp(path, directory, size) == 0 && path[size] == '/' ? path + size + 1 : path;
}

char *sl_short_name(const sl_ranking *ranking, const sl_row *row)
{
    char *name = sl_ranking_name(ranking, row);
    if (ranking->query.key != SL_KEY_SITE && ranking->query.key != SL_KEY_FILE)
        return name;
    bool has_root = row->root_size > 0 && row->root_size < strlen(name);
    const char *rest = has_root ? name + row->root_size : sl_shorten_path(name);
    return memmove(name, rest, strlen(rest) + 1);
}

static char *describe_trigger(const sl_finding *finding, const char *method)
{
    const sl_figures *own = &finding->row->figures;
    const sl_figures *all = &finding->ranking->total;
    bool are_full = own->full_collections == own->collections;
    return sl_format("%s triggers %s of %s%s GCs, by %s: %s of the pause time", method,
                     sl_format_count(own->collections).text,
                     sl_format_count(are_full ? all->full_collections : all->collections).text,
                     are_full ? " major" : "",
                     sl_ranking_text(finding->ranking, finding->row->key.path),
                     sl_format_percent(sl_ranking_share(finding->ranking, finding->row)).text);
}

static sl_short_text word_start(const sl_nursery_profile *nursery, size_t index)
{
    const sl_process_spell *own = sl_vector_at(&nursery->spells, index);
    sl_short_text start = sl_format_duration((double)own->spell.start_ns);
    return nursery->needs_pids ? word("%s (pid %u)", start.text, (unsigned)own->pid) : start;
}

static char *describe_starts(const sl_nursery_profile *nursery)
{
    size_t count = nursery->spells.count;
    sl_short_text first = word_start(nursery, 0);
    sl_short_text last = word_start(nursery, count - 1);
    if (count == 1)
        return sl_format("it began at %s", first.text);
    if (count == 2)
        return sl_format("they began at %s and %s", first.text, last.text);
    if (count == 3)
        return sl_format("they began at %s, %s and %s", first.text, word_start(nursery, 1).text,
                         last.text);
    return sl_format("the first began at %s and the last at %s", first.text, last.text);
}

static char *describe_spells(const sl_finding *finding, const char *method, const char *share)
{
    const sl_nursery_profile *nursery = finding->nursery;
    char *starts = describe_starts(nursery);
    char *sentence =
        sl_format("The GC ran degraded for %s in %s; %s; %s made %s of the %s in %s",
                  sl_format_duration(nursery->degraded_ns).text,
                  sl_format_counted((double)nursery->spells.count, "spell").text, starts, method,
                  share, sl_format_bytes(finding->ranking->total.amount.bytes).text,
                  nursery->spells.count == 1 ? "it" : "them");
    free(starts);
    return sentence;
}

char *sl_finding_sentence(const sl_finding *finding)
{
    const sl_amount *amount = &finding->row->figures.amount;
    const char *method = sl_ranking_text(finding->ranking, finding->row->method);
    /* Such as <main> and <top (required)>. */
    if (*method == '<')
        method = "Top-level code";
    sl_short_text share = sl_format_percent(sl_ranking_share(finding->ranking, finding->row));
    sl_short_text bytes = sl_format_bytes(amount->bytes);
    sl_short_text objects = sl_format_counted(amount->objects, "object");
    switch (finding->kind) {
    case SL_FINDING_DEGRADED:
        return describe_spells(finding, method, share.text);
    case SL_FINDING_PINNED:
        return sl_format("%s made %s of what is pinned in the nursery: %s in %s", method,
                         share.text, bytes.text, objects.text);
    case SL_FINDING_GROWTH:
        if (amount->objects <= 0)
            return sl_format("%s made an object that keeps growing: %s more in the second half",
                             method, bytes.text);
        return sl_format("%s keeps growing: %s more in the second half of the run", method,
                         bytes.text);
    case SL_FINDING_GC:
        return describe_trigger(finding, method);
    case SL_FINDING_PEAK:
        return sl_format("%s made %s of a %s peak", method, share.text,
                         sl_format_bytes(finding->ranking->total.amount.bytes).text);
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

static const struct {
    const char *name;
    const char *options;
} finding_kinds[SL_FINDING_KINDS] = {
    [SL_FINDING_DEGRADED] = {"degraded", "--view degraded"},
    [SL_FINDING_PINNED] = {"pinned", "--view degraded"},
    [SL_FINDING_GROWTH] = {"growth", "--view growth"},
    [SL_FINDING_GC] = {"gc", "--view gc"},
    [SL_FINDING_PEAK] = {"peak", "--view peak"},
    [SL_FINDING_LIVE] = {"live", "--view live"},
    [SL_FINDING_BYTES] = {"bytes", "--view allocations"},
    [SL_FINDING_OWN_CODE] = {"own_code", "--view allocations --app"},
    [SL_FINDING_OBJECTS] = {"objects", "--view allocations --sort objects"},
};

const char *sl_finding_options(const sl_finding *finding)
{
    return finding_kinds[finding->kind].options;
}

const char *sl_finding_name(const sl_finding *finding)
{
    return finding_kinds[finding->kind].name;
}
