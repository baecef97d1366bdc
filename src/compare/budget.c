#include "compare/budget.h"

#include <math.h>
#include <strings.h>

#include "util/errors.h"
#include "util/unicode.h"

#define DIGITS "0123456789"
/* Whole numbers up to here are exact in a double. */
#define AMOUNT_MAX 1e15

enum {
    QUOTED_MAX = 60,
};

const sl_figure_info sl_budget_figures[SL_FIGURE_COUNT] = {
    {"objects", SL_MEASURE_ALLOCATED, SL_COUNT},  {"bytes", SL_MEASURE_ALLOCATED, SL_SIZE},
    {"live objects", SL_MEASURE_LIVE, SL_COUNT},  {"live bytes", SL_MEASURE_LIVE, SL_SIZE},
    {"native bytes", SL_MEASURE_NATIVE, SL_SIZE}, {"cpu", SL_MEASURE_REQUESTS, SL_SIZE},
    {"gc count", SL_MEASURE_GC, SL_COUNT},        {"gc total", SL_MEASURE_GC, SL_SIZE},
    {"gc longest", SL_MEASURE_GC, SL_SIZE},       {"gc percentile", SL_MEASURE_GC, SL_SIZE},
};

const char *const sl_scope_names[SL_SCOPE_COUNT] = {"class", "method", "label"};

static const struct {
    const char *name;
    sl_unit unit;
    double scale;
} units[] = {
    {"k", SL_UNIT_COUNT, 1e3},
    {"M", SL_UNIT_COUNT, 1e6},
    {"B", SL_UNIT_BYTES, 1},
    {"bytes", SL_UNIT_BYTES, 1},
    {"kB", SL_UNIT_BYTES, 1e3},
    {"MB", SL_UNIT_BYTES, 1e6},
    {"GB", SL_UNIT_BYTES, 1e9},
    {"KiB", SL_UNIT_BYTES, 0x1p10},
    {"MiB", SL_UNIT_BYTES, 0x1p20},
    {"GiB", SL_UNIT_BYTES, 0x1p30},
    {"ns", SL_UNIT_NANOSECONDS, 1},
    {"us", SL_UNIT_NANOSECONDS, 1e3},
    {"\u00b5s", SL_UNIT_NANOSECONDS, 1e3},
    {"\u03bcs", SL_UNIT_NANOSECONDS, 1e3},
    {"ms", SL_UNIT_NANOSECONDS, 1e6},
    {"s", SL_UNIT_NANOSECONDS, 1e9},
    {"min", SL_UNIT_NANOSECONDS, 60e9},
};

static const char *const amounts[] = {
    [SL_UNIT_COUNT] = "an amount such as 1,500, 20k or 3M",
    [SL_UNIT_BYTES] = "an amount such as 4,096 B, 500 kB, 1.5 MB or 2 GiB",
    [SL_UNIT_NANOSECONDS] = "an amount such as 500 us, 20 ms or 1.5 s"};

/* ---- Lines and words ---- */

static size_t size_of_any(const char *at, const char *const *choices)
{
    for (; *choices; choices++) {
        if (strncmp(at, *choices, strlen(*choices)) == 0)
            return strlen(*choices);
    }
    return 0;
}

/* Whatever an editor may show as a new line, or a comment could hide the limit after it. */
static size_t break_size(const char *at)
{
    return size_of_any(
        at, (const char *const[]){"\r\n", "\n", "\r", "\xc2\x85", "\u2028", "\u2029", NULL});
}

/* A byte order mark can also stand where two files were joined. */
static size_t blank_size(const char *at)
{
    return size_of_any(at, (const char *const[]){" ", "\t", "\u00a0", "\u2007", "\u2009", "\u200b",
                                                 "\u202f", "\u3000", "\ufeff", NULL});
}

/* Leaves one plain space between words, and cuts off the comment. What is in quotes stays. */
static void tidy(char *line)
{
    char *out = line;
    bool is_quoted = false;
    for (const char *at = line; *at;) {
        bool starts_word = out == line || out[-1] == ' ';
        size_t blank = is_quoted ? 0 : blank_size(at);
        if (*at == '#' && starts_word && !is_quoted)
            break;
        if (*at == '"' && (is_quoted || starts_word))
            is_quoted = !is_quoted;
        if (!blank)
            *out++ = *at;
        else if (!starts_word)
            *out++ = ' ';
        at += blank ? blank : 1;
    }
    out[out > line && out[-1] == ' ' ? -1 : 0] = '\0';
}

static void skip_space(const char **at)
{
    *at += **at == ' ';
}

/* Takes whole words in any case. "live_bytes" and "live-bytes" are "live bytes". */
static bool take(const char **at, const char *words)
{
    const char *next = *at;
    for (; *words; words++, next++) {
        bool is_gap = *words == ' ' && (*next == '_' || *next == '-');
        if (!is_gap && strncasecmp(next, words, 1) != 0)
            return false;
    }
    if (*next && *next != ' ' && *next != '<' && strncmp(next, "\u2264", strlen("\u2264")) != 0)
        return false;
    *at = next;
    skip_space(at);
    return true;
}

#define REFUSE(limit, format, ...)                                                                 \
    SL_FAIL("%s, line %zu: " format, (limit)->file, (limit)->line, __VA_ARGS__)

static bool expected(const sl_limit *limit, const char *what, const char *found)
{
    if (!*found)
        return REFUSE(limit, "expected %s at the end of the line", what);
    char *start = sl_unicode_from(found, strnlen(found, QUOTED_MAX), "");
    bool is_fine = REFUSE(limit, "expected %s, not \"%s\"", what, start);
    free(start);
    return is_fine;
}

/* ---- Numbers ---- */

/* Digits and their scale are kept apart, so that 1.1 MB is 1,100,000 and not a hair less. */
typedef struct {
    double digits;
    double divisor;
} decimal;

static void take_digits(const char **at, decimal *number, bool is_fraction)
{
    for (size_t count = strspn(*at, DIGITS); count > 0; count--) {
        number->digits = number->digits * 10 + (*(*at)++ - '0');
        number->divisor *= is_fraction ? 10 : 1;
    }
}

/* Groups must be of three, so that a decimal comma is refused and never read as a thousand. */
static bool take_number(const char **at, decimal *number)
{
    *number = (decimal){0, 1};
    size_t first = strspn(*at, DIGITS);
    take_digits(at, number, false);
    bool has_groups = first <= 3 && number->digits > 0;
    while (has_groups && **at && strchr(",_ '", **at) && strspn(*at + 1, DIGITS) == 3) {
        ++*at;
        take_digits(at, number, false);
    }
    if (**at == '.' && strspn(*at + 1, DIGITS) > 0) {
        ++*at;
        take_digits(at, number, true);
    }
    return (first > 0 || number->divisor > 1) && isfinite(number->digits + number->divisor);
}

static double take_scale(const char **at, sl_unit unit, decimal number)
{
    bool is_parted = !**at || **at == ' ';
    skip_space(at);
    for (size_t i = 0; i < SL_COUNT_OF(units); i++) {
        if (units[i].unit == unit && take(at, units[i].name))
            return units[i].scale;
    }
    bool needs_unit = number.divisor > 1 || (unit == SL_UNIT_NANOSECONDS && number.digits > 0);
    const char *next = *at;
    return is_parted && !needs_unit && (!*next || take(&next, "in")) ? 1 : 0;
}

static bool take_amount(const char **at, sl_limit *limit)
{
    size_t size = size_of_any(*at, (const char *const[]){"<=", "\u2264", "<", NULL});
    if (!size)
        return expected(limit, "<= and an amount", *at);
    bool is_strict = size == 1;
    *at += size;
    skip_space(at);
    const char *start = *at;
    sl_unit unit = sl_figure_unit(limit->figure);
    decimal number;
    double scale = take_number(at, &number) ? take_scale(at, unit, number) : 0;
    double amount = number.digits * scale / number.divisor;
    limit->most = is_strict ? ceil(amount) - 1 : floor(amount);
    if (scale > 0 && limit->most < 0)
        return REFUSE(limit, "%s", "nothing is less than 0; write <= 0");
    return (scale > 0 && limit->most <= AMOUNT_MAX) || expected(limit, amounts[unit], start);
}

static bool take_percentile(const char **at, sl_limit *limit)
{
    const char *next = *at;
    decimal number;
    if (strncasecmp(next, "gc", 2) != 0 || !next[2] || !strchr(" _-", next[2]) ||
        strncasecmp(next + 3, "p", 1) != 0)
        return false;
    next += strlen("gc p");
    if (!take_number(&next, &number) || !take(&next, ""))
        return false;
    limit->percentile = number.digits / number.divisor;
    if (limit->percentile <= 0 || limit->percentile > 100)
        return false;
    *at = next;
    return true;
}

static bool take_figure(const char **at, sl_limit *limit)
{
    limit->percentile = 100;
    for (limit->figure = 0; limit->figure < SL_FIGURE_GC_PERCENTILE; limit->figure++) {
        if (take(at, sl_budget_figures[limit->figure].name))
            return true;
    }
    return take_percentile(at, limit) ||
           expected(limit,
                    "objects, bytes, live objects, live bytes, native bytes, cpu, gc count, "
                    "gc total, gc longest or a percentile such as gc p99",
                    *at);
}

static bool take_per_request(const char **at, sl_limit *limit)
{
    limit->is_per_request = take(at, "per request") || take(at, "per job") || take(at, "per test");
    if (limit->is_per_request && limit->figure >= SL_FIGURE_GC_COUNT &&
        limit->figure != SL_FIGURE_GC_TOTAL)
        return REFUSE(limit, "%s", "of the GC's figures, only gc total can be per request");
    return true;
}

/* ---- Scopes ---- */

static sl_scope take_scope(const char **at)
{
    const char *next = *at;
    bool has_in = take(&next, "in");
    for (sl_scope scope = 0; has_in && scope < SL_SCOPE_COUNT; scope++) {
        if (take(&next, sl_scope_names[scope])) {
            *at = next;
            return scope;
        }
    }
    return SL_SCOPE_COUNT;
}

/* "a = 1 ,b=2" becomes "a=1, b=2". */
static char *spell_pairs(const char *typed)
{
    char *spelled = sl_zeroed(strlen(typed) + 1, 2);
    char *out = spelled;
    for (const char *at = typed; *at; at++) {
        bool is_after_mark = at > typed && strchr("=,", at[-1]);
        if (*at != ' ' || !(is_after_mark || strchr("=,", at[1])))
            *out++ = *at;
        if (*at == ',')
            *out++ = ' ';
    }
    return spelled;
}

/* Only a label has spaces in it, unless it is quoted. Then a misspelt "in" can't become a part of
 * an optional name, which would match nothing and pass. */
static size_t size_of_name(const char *name, sl_scope scope)
{
    size_t size = strcspn(name, " ");
    while (name[size] && size <= SL_BUDGET_NAME_MAX) {
        bool is_at_mark = strchr("=,", name[size - 1]) || strchr("=,", name[size + 1]);
        bool is_in_brackets = *name == '(' && !memchr(name, ')', size);
        if (!is_in_brackets && !(scope == SL_SCOPE_LABEL && is_at_mark))
            break;
        size += 1 + strcspn(name + size + 1, " ");
    }
    return size;
}

static bool take_name(const char **at, sl_limit *limit, sl_scope scope)
{
    char **name = &limit->names[scope];
    bool is_quoted = **at == '"';
    const char *start = *at + is_quoted;
    size_t size = is_quoted ? strcspn(start, "\"") : size_of_name(start, scope);
    if (is_quoted && !start[size])
        return expected(limit, "a closing quote", "");
    if (size == 0 || size > SL_BUDGET_NAME_MAX)
        return expected(limit, size ? "a name of at most 1,000 bytes" : "a name", *at);
    *at = start + size + is_quoted;
    skip_space(at);
    size_t root = scope != SL_SCOPE_LABEL && size > 2 && strncmp(start, "::", 2) == 0 ? 2 : 0;
    *name = sl_need(strndup(start + root, size - root));
    if (scope != SL_SCOPE_LABEL || **name == '(')
        return true;
    if (!is_quoted) {
        char *typed = *name;
        *name = spell_pairs(typed);
        free(typed);
    }
    return strchr(*name, '=') || expected(limit, "a label such as endpoint=users#show", start);
}

static bool take_scopes(const char **at, sl_limit *limit)
{
    bool has_scope = false;
    for (; **at; has_scope = true) {
        sl_scope scope = take_scope(at);
        if (scope == SL_SCOPE_COUNT)
            return expected(limit,
                            has_scope ? "a name with spaces to be in double quotes, or another "
                                        "\"in class\", \"in method\" or \"in label\""
                                      : "\"in class\", \"in method\" or \"in label\"",
                            *at);
        if (limit->names[scope])
            return REFUSE(limit, "a limit has one %s; give each a line", sl_scope_names[scope]);
        if (scope == SL_SCOPE_CLASS && limit->figure != SL_FIGURE_CPU &&
            !sl_measure_has_key(sl_figure_measure(limit->figure), SL_KEY_CLASS))
            return REFUSE(limit, "%s has no class; limit it in a method or a label",
                          limit->figure == SL_FIGURE_NATIVE_BYTES ? "native memory" : "a GC");
        if (scope != SL_SCOPE_LABEL && limit->figure == SL_FIGURE_CPU)
            return REFUSE(limit, "%s", "cpu is known only by label");
        if (!take_name(at, limit, scope))
            return false;
    }
    if ((limit->is_per_request || limit->figure == SL_FIGURE_CPU) && !limit->names[SL_SCOPE_LABEL])
        return REFUSE(limit, "%s",
                      "say which requests it is of, as in: in label endpoint=users#show");
    return has_scope || !limit->is_optional ||
           REFUSE(limit, "%s", "\"optional\" is for a limit in a class, a method or a label");
}

/* ---- The file ---- */

static bool add_limit(sl_budget *budget, const char *line, const char *file, size_t number)
{
    sl_limit *limit = sl_append(
        &budget->limits, &(sl_limit){.file = file, .line = number, .text = sl_format("%s", line)});
    if (budget->limits.count > SL_BUDGET_LIMITS_MAX)
        return REFUSE(limit, "a budget may have at most %d limits", SL_BUDGET_LIMITS_MAX);
    limit->is_optional = take(&line, "optional");
    return take_figure(&line, limit) && take_per_request(&line, limit) &&
           take_amount(&line, limit) && take_scopes(&line, limit);
}

static bool add_lines(sl_budget *budget, char *text, const char *file)
{
    for (size_t number = 1; *text; number++) {
        char *line = text;
        while (*text && !break_size(text))
            text++;
        char *end = text;
        text += break_size(text);
        *end = '\0';
        tidy(line);
        if (*line && !add_limit(budget, line, file, number))
            return false;
    }
    return budget->limits.count > 0 ||
           SL_FAIL("%s: it has no limit; write one such as: objects <= 100,000", file);
}

bool sl_budget_parse(sl_budget *budget, const char *file, const char *bytes, size_t size)
{
    *budget = (sl_budget){.limits = SL_VECTOR_OF(sl_limit)};
    if (size > SL_BUDGET_BYTES_MAX)
        return SL_FAIL("%s: a budget may have at most %d bytes", file, SL_BUDGET_BYTES_MAX);
    bool is_wide =
        size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
    char *text = sl_unicode_from(size ? bytes : "", size, is_wide ? "UTF-16" : "");
    bool is_parsed = add_lines(budget, text, file);
    free(text);
    return is_parsed;
}

void sl_budget_free(sl_budget *budget)
{
    SL_FOR_EACH (sl_limit, limit, &budget->limits) {
        free(limit->text);
        for (sl_scope scope = 0; scope < SL_SCOPE_COUNT; scope++)
            free(limit->names[scope]);
    }
    sl_vector_free(&budget->limits);
}
