#include "cli/filter_options.h"

#include <locale.h>
#include <math.h>

#include "cli/shared_options.h"
#include "config/settings.h"
#include "export/label_pairs.h"
#include "util/unicode.h"

/* What the filter points to. It lasts as long as the command. */
static struct {
    uint32_t *pids;
    char *class_name;
    char *label;
    regex_t match;
    bool has_match;
} kept;

/* It takes what reports print, such as "4.4 s" and "1.5 min". A bare number is seconds. */
static bool parse_time(const char *text, uint64_t *time_ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"", 1e9},   {"us", 1e3},   {"ms", 1e6},   {"s", 1e9},
                 {"m", 6e10}, {"min", 6e10}, {"h", 3600e9}, {"d", 86400e9}};
    char *end = NULL;
    double number = strtod(text, &end);
    if (end == text || (size_t)(end - text) != strspn(text, "0123456789."))
        return false;
    for (size_t i = 0; i < SL_COUNT_OF(units); i++) {
        *time_ns = sl_whole_number(round(number * units[i].ns));
        if (strcmp(end + strspn(end, " "), units[i].name) == 0)
            return true;
    }
    return false;
}

static bool take_time(sl_invocation *call, const sl_option *option, const char *text)
{
    sl_range *range = &call->filter.range;
    if (!call->filter.has_range)
        *range = SL_ALL_TIME;
    if (!parse_time(text, strcmp(option->name, "to") == 0 ? &range->to_ns : &range->from_ns))
        return SL_FAIL("--%s must be a time such as 500ms, 4.5s or 3m, not \"%s\"", option->name,
                       text);
    call->filter.has_range = range->from_ns > 0 || range->to_ns < UINT64_MAX;
    return range->from_ns < range->to_ns || SL_FAIL("--to must be later than --from");
}

static bool take_pid(sl_invocation *call, const sl_option *option, const char *text)
{
    size_t count = ++call->filter.pid_count;
    call->filter.pids = kept.pids = sl_need(realloc(kept.pids, count * sizeof *kept.pids));
    return sl_parse_count(text, 1, UINT32_MAX, &kept.pids[count - 1]) ||
           SL_FAIL("--%s must be the number of a process, not \"%s\"", option->name, text);
}

static bool take_thread(sl_invocation *call, SL_UNUSED const sl_option *option, const char *name)
{
    call->filter.thread = name;
    return true;
}

static bool take_class(sl_invocation *call, SL_UNUSED const sl_option *option, const char *name)
{
    free(kept.class_name);
    call->filter.class_name = kept.class_name = sl_class_as_reported(name);
    return true;
}

static bool begins_pair(const char *text)
{
    size_t size = sl_label_key_size(text);
    return size > 0 && text[size] == '=';
}

/* Spells the pairs as reports do, where a comma within a value is \x2C. */
static bool take_label(sl_invocation *call, const sl_option *option, const char *given)
{
    if (!begins_pair(given) && *given != '(')
        return SL_FAIL("--%s must be KEY=VALUE, as --by label shows it, not \"%s\"", option->name,
                       given);
    char *text = sl_unicode_from(given, strlen(given), "");
    sl_draft pairs;
    sl_draft_open(&pairs);
    if (call->filter.label)
        fprintf(pairs.out, "%s, ", kept.label);
    for (const char *at = text; *at; at++) {
        if (*at == ',' && !begins_pair(sl_label_next_pair(at)))
            fputs("\\x2C", pairs.out);
        else
            fputc(*at, pairs.out);
    }
    free(text);
    free(kept.label);
    call->filter.label = kept.label = sl_draft_close(&pairs);
    return true;
}

static bool take_match(sl_invocation *call, const sl_option *option, const char *pattern)
{
    /* Rubyists type these, and regcomp would take them for plain letters and match nothing. */
    for (const char *at = pattern; (at = strchr(at, '\\')) && at[1]; at += 2) {
        if (strchr("dDhHAzZ", at[1]))
            return SL_FAIL(
                "--match takes a POSIX expression, which has no \\%c; use [0-9], ^ and $", at[1]);
    }
    if (kept.has_match)
        regfree(&kept.match);
    setlocale(LC_CTYPE, "C.UTF-8");
    int error = regcomp(&kept.match, pattern, REG_EXTENDED | REG_NOSUB);
    if (error) {
        char reason[128];
        regerror(error, &kept.match, reason, sizeof reason);
        sl_say("--%s \"%s\": %s", option->name, pattern, reason);
    }
    kept.has_match = !error;
    call->filter.match = error ? NULL : &kept.match;
    call->filter.pattern = pattern;
    return !error;
}

static const sl_option of_processes[] = {
    {"from", "TIME", "only from this long after the first process began: 90s, 3m",
     .take = take_time},
    {"to", "TIME", "only up to then", .take = take_time},
    {"pid", "N", "only this process; give it again for more", .take = take_pid},
};

static const sl_option of_cells[] = {
    {"thread", "NAME", "only threads of this name", .take = take_thread},
    {"label", "KEY=VALUE", "only work under this label; give it again to need both",
     .take = take_label},
    {"class", "NAME", "only objects of this class", .take = take_class},
    {"match", "REGEX",
     "only rows whose name matches, or stacks where there are no rows (a POSIX extended "
     "expression)",
     .take = take_match},
};

static void add(sl_vector *options, bool shows_all)
{
    for (size_t i = 0; i < SL_COUNT_OF(of_processes); i++)
        sl_append(options, &of_processes[i]);
    for (size_t i = 0; i < SL_COUNT_OF(of_cells); i++) {
        sl_option *added = sl_append(options, &of_cells[i]);
        added->help = shows_all ? added->help : NULL;
    }
}

void sl_add_filter_options(sl_vector *options)
{
    add(options, true);
}

void sl_add_heap_filter_options(sl_vector *options)
{
    add(options, false);
}
