#include "cli/filter_options.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>

#include "base/message.h"
#include "cli/choices.h"
#include "config/settings.h"
#include "util/unicode.h"

void sl_print_filter_help(FILE *out, const char *rows)
{
    fprintf(out,
            "  --from TIME        only from this long after the first process began: 90s, 3m\n"
            "  --to TIME          only up to then\n"
            "  --pid N            only this process; give it again for more\n"
            "  --thread NAME      only threads of this name\n"
            "  --label KEY=VALUE  only work under this label; give it again to need both\n"
            "  --class NAME       only objects of this class\n"
            "  --match REGEX      only %s whose name matches (a POSIX extended expression)\n",
            rows);
}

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

static bool choose_time(sl_filter *filter, bool is_end, const char *text)
{
    if (!filter->has_range)
        filter->range = SL_ALL_TIME;
    sl_range *range = &filter->range;
    if (!parse_time(text, is_end ? &range->to_ns : &range->from_ns)) {
        sl_say("--%s must be a time such as 500ms, 4.5s or 3m, not \"%s\"", is_end ? "to" : "from",
               text);
        return false;
    }
    filter->has_range = range->from_ns > 0 || range->to_ns < UINT64_MAX;
    if (range->from_ns >= range->to_ns)
        sl_say("--to must be later than --from");
    return range->from_ns < range->to_ns;
}

static bool choose_pid(sl_filter_options *options, const char *text)
{
    size_t count = ++options->filter.pid_count;
    options->filter.pids = options->pids =
        sl_need(realloc(options->pids, count * sizeof(uint32_t)));
    bool is_pid = sl_parse_count(text, 1, UINT32_MAX, &options->pids[count - 1]);
    if (!is_pid)
        sl_say("--pid must be the number of a process, not \"%s\"", text);
    return is_pid;
}

static bool begins_pair(const char *text)
{
    const char *end = text;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    return end > text && *end == '=';
}

/* Spells the pairs as reports do, where a comma within a value is \x2C. */
static bool choose_label(sl_filter_options *options, const char *given)
{
    if (!begins_pair(given) && *given != '(') {
        sl_say("--label must be KEY=VALUE, as --by label shows it, not \"%s\"", given);
        return false;
    }
    char *text = sl_unicode_from(given, strlen(given), "");
    sl_draft pairs;
    sl_draft_open(&pairs);
    if (options->label)
        fprintf(pairs.out, "%s, ", options->label);
    for (const char *at = text; *at; at++) {
        if (*at == ',' && !begins_pair(sl_label_next_pair(at)))
            fputs("\\x2C", pairs.out);
        else
            fputc(*at, pairs.out);
    }
    free(text);
    free(options->label);
    options->filter.label = options->label = sl_draft_close(&pairs);
    return true;
}

static bool choose_match(sl_filter_options *options, const char *pattern)
{
    /* Rubyists type these, and regcomp would take them for plain letters and match nothing. */
    for (const char *at = pattern; (at = strchr(at, '\\')) && at[1]; at += 2) {
        if (strchr("dDhHAzZ", at[1])) {
            sl_say("--match takes a POSIX expression, which has no \\%c; use [0-9], ^ and $",
                   at[1]);
            return false;
        }
    }
    if (options->filter.match)
        regfree(&options->match);
    setlocale(LC_CTYPE, "C.UTF-8");
    int error = regcomp(&options->match, pattern, REG_EXTENDED | REG_NOSUB);
    if (error) {
        char reason[128];
        regerror(error, &options->match, reason, sizeof reason);
        sl_say("--match \"%s\": %s", pattern, reason);
    }
    options->filter.match = error ? NULL : &options->match;
    options->filter.pattern = pattern;
    return !error;
}

bool sl_filter_options_apply(sl_filter_options *options, int option, const char *value)
{
    switch (option) {
    case SL_OPTION_FROM:
    case SL_OPTION_TO:
        return choose_time(&options->filter, option == SL_OPTION_TO, value);
    case SL_OPTION_PID:
        return choose_pid(options, value);
    case SL_OPTION_THREAD:
        options->filter.thread = value;
        return true;
    case SL_OPTION_LABEL:
        return choose_label(options, value);
    case SL_OPTION_CLASS:
        options->filter.class_name = sl_choose_class(&options->class_name, value);
        return true;
    case SL_OPTION_MATCH:
        return choose_match(options, value);
    default:
        return true;
    }
}

void sl_filter_options_free(sl_filter_options *options)
{
    if (options->filter.match)
        regfree(&options->match);
    free(options->pids);
    free(options->class_name);
    free(options->label);
}
