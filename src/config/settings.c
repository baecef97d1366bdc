#include "config/settings.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/characters.h"
#include "base/os.h"
#include "files/journal.h"

#define RUN_VARIABLE "SLOTLIGHT_RUN"
#define JOURNAL_VARIABLE "SLOTLIGHT_JOURNAL"

enum {
    SPELLING_MAX = 64, /* of a variable's name, or of a number */
};

const char *const sl_alloc_modes[] = {"exact", "sampled", "off", "light", NULL};
const char *const sl_time_modes[] = {"off", "cpu", "wall", NULL};
const char *const sl_stack_modes[] = {"fast", "public", "checked", NULL};
static const char *const on_or_off[] = {"off", "on", NULL};

#define SL_QUOTE_AS_IS(text) #text
#define SL_QUOTE(macro) SL_QUOTE_AS_IS(macro)

#define SL_IS_SWITCH SL_SETTING_SWITCH, NULL, "true or false"
#define SL_TAKES_ON_OR_OFF SL_SETTING_SWITCH, "on|off", "on or off", on_or_off
#define SL_TAKES_COUNT(least, most, expected) SL_SETTING_COUNT, "N", expected, NULL, least, most
#define SL_TAKES_NUMBER(least, most)                                                               \
    SL_TAKES_COUNT(least, most, "a number from " SL_QUOTE(least) " to " SL_QUOTE(most))
#define SL_TAKES_MODE(words, expected) SL_SETTING_MODE, "MODE", expected, words
#define SL_TAKES_SIZE(least, such) SL_SETTING_SIZE, "SIZE", "a size such as " such, NULL, least
#define SL_TAKES_THRESHOLD SL_SETTING_THRESHOLD, "SIZE|N%", "a size such as 800MB, or 1% to 99%"
#define SL_TAKES_TIME SL_SETTING_TIME, "TIME", "a time such as 60s, 15m or 1h"
#define SL_TAKES_PATH SL_SETTING_PATH, "PATH", "a file name"

#define DESCRIBE(type, member, flag, ...)                                                          \
    {.name = (flag),                                                                               \
     .offset = offsetof(sl_settings, member),                                                      \
     .has_offset = offsetof(sl_settings, has_##member),                                            \
     .kind = __VA_ARGS__},

const sl_setting sl_setting_table[] = {SL_SETTINGS(DESCRIBE){0}};

/* ---- Values ---- */

bool sl_parse_count(const char *text, uint32_t least, uint32_t most, uint32_t *count)
{
    uint64_t value = 0;
    if (!isdigit((unsigned char)*text))
        return false;
    for (; *text && value <= most; text++) {
        if (isdigit((unsigned char)*text))
            value = value * 10 + (uint64_t)(*text - '0');
        else if (*text != '_')
            return false;
    }
    if (value < least || value > most)
        return false;
    *count = (uint32_t)value;
    return true;
}

static bool parse_word(const char *text, const char *const *words, uint32_t *index)
{
    for (uint32_t i = 0; words[i]; i++) {
        if (strcasecmp(words[i], text) == 0) {
            *index = i;
            return true;
        }
    }
    return false;
}

static bool parse_truth(const char *text, bool *truth)
{
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on", NULL};
    uint32_t index = 0;
    bool is_word = parse_word(text, words, &index);
    *truth = index % 2;
    return is_word;
}

static bool parse_path(const char *text, char path[PATH_MAX])
{
    return *text && strlen(text) < PATH_MAX && snprintf(path, PATH_MAX, "%s", text);
}

typedef struct {
    const char *name;
    uint64_t factor;
} unit;

/* Reads a whole number and one of the units, whose list ends with a NULL name. */
static bool parse_amount(const char *text, const unit *units, uint64_t *amount)
{
    char digits[16];
    size_t size = strspn(text, "0123456789_");
    const char *name = text + size + strspn(text + size, " ");
    while (units->name && strcasecmp(units->name, name) != 0)
        units++;
    uint32_t count = 0;
    snprintf(digits, sizeof digits, "%.*s", (int)size, text);
    if (!units->name || size >= sizeof digits || !sl_parse_count(digits, 0, UINT32_MAX, &count))
        return false;
    *amount = count * units->factor;
    return true;
}

static bool parse_size(const char *text, uint64_t least, uint64_t *bytes)
{
    static const unit units[] = {{"", 1000000},      {"k", 1000},     {"kB", 1000},
                                 {"M", 1000000},     {"MB", 1000000}, {"G", 1000000000},
                                 {"GB", 1000000000}, {NULL, 0}};
    return parse_amount(text, units, bytes) && (*bytes == 0 || *bytes >= least) &&
           *bytes / 1000 <= UINT32_MAX;
}

bool sl_parse_time(const char *text, uint64_t *seconds)
{
    static const unit units[] = {{"", 1},     {"s", 1},     {"m", 60}, {"min", 60},
                                 {"h", 3600}, {"d", 86400}, {NULL, 0}};
    return parse_amount(text, units, seconds) && *seconds <= UINT32_MAX;
}

static bool parse_threshold(const char *text, sl_threshold_setting *threshold)
{
    static const unit units[] = {{"%", 1}, {NULL, 0}};
    uint64_t percent = 0;
    bool is_share = parse_amount(text, units, &percent);
    *threshold = (sl_threshold_setting){.percent = (uint32_t)percent};
    return is_share ? percent >= 1 && percent <= 99 : parse_size(text, 1000000, &threshold->bytes);
}

static void *member_of(sl_settings *settings, const sl_setting *setting)
{
    return (char *)settings + setting->offset;
}

static bool *is_given(sl_settings *settings, const sl_setting *setting)
{
    return (bool *)((char *)settings + setting->has_offset);
}

static bool parse(const sl_setting *setting, const char *text, void *member)
{
    switch (setting->kind) {
    case SL_SETTING_SWITCH:
        return parse_truth(text, member);
    case SL_SETTING_COUNT:
        return sl_parse_count(text, setting->least, setting->most, member);
    case SL_SETTING_MODE:
        return parse_word(text, setting->choices, member);
    case SL_SETTING_SIZE:
        return parse_size(text, setting->least, member);
    case SL_SETTING_TIME:
        return sl_parse_time(text, member);
    case SL_SETTING_THRESHOLD:
        return parse_threshold(text, member);
    default:
        return parse_path(text, member);
    }
}

/* Spells a value so that `parse` reads it back. */
static const char *spell(const sl_setting *setting, const void *member, char digits[SPELLING_MAX])
{
    if (setting->kind == SL_SETTING_PATH)
        return member;
    if (setting->kind == SL_SETTING_SWITCH)
        return *(const bool *)member ? "1" : "0";
    if (setting->kind == SL_SETTING_MODE)
        return setting->choices[*(const uint32_t *)member];
    const sl_threshold_setting *threshold = setting->kind == SL_SETTING_THRESHOLD ? member : NULL;
    if (threshold && threshold->percent)
        snprintf(digits, SPELLING_MAX, "%" PRIu32 "%%", threshold->percent);
    else if (threshold)
        snprintf(digits, SPELLING_MAX, "%" PRIu64 "kB", threshold->bytes / 1000);
    else if (setting->kind == SL_SETTING_COUNT)
        snprintf(digits, SPELLING_MAX, "%" PRIu32, *(const uint32_t *)member);
    else if (setting->kind == SL_SETTING_SIZE)
        snprintf(digits, SPELLING_MAX, "%" PRIu64 "kB", *(const uint64_t *)member / 1000);
    else
        snprintf(digits, SPELLING_MAX, "%" PRIu64 "s", *(const uint64_t *)member);
    return digits;
}

/* ---- Names ---- */

const sl_setting *sl_setting_named(const char *name)
{
    for (const sl_setting *setting = sl_setting_table; setting->name; setting++) {
        const char *own = setting->name;
        size_t i = 0;
        while (own[i] && (name[i] == own[i] || (name[i] == '_' && own[i] == '-')))
            i++;
        if (!own[i] && !name[i])
            return setting;
    }
    return NULL;
}

/* Not by toupper, which follows the program's locale: in Turkish, the capital of i is not I. */
static const char *variable_of(const sl_setting *setting, char variable[SPELLING_MAX])
{
    snprintf(variable, SPELLING_MAX, "SLOTLIGHT_%s", setting->name);
    for (char *at = variable; *at; at++)
        *at = (char)(*at == '-' ? '_' : *at >= 'a' ? *at - 'a' + 'A' : *at);
    return variable;
}

/* ---- Sources ---- */

static bool apply(sl_settings *settings, const sl_setting *setting, const char *given_as,
                  const char *value)
{
    if (!parse(setting, value, member_of(settings, setting))) {
        snprintf(settings->error, sizeof settings->error, "%s must be %s, not \"%.*s\"", given_as,
                 setting->expected, SL_AT_MOST(200, value));
        return false;
    }
    *is_given(settings, setting) = true;
    if (!settings->has_alloc)
        settings->alloc = settings->time == SL_TIME_OFF ? SL_ALLOC_EXACT : SL_ALLOC_OFF;
    if (!settings->has_native)
        settings->native = settings->alloc != SL_ALLOC_OFF;
    return true;
}

bool sl_settings_set(sl_settings *settings, const char *name, const char *value)
{
    const sl_setting *setting = sl_setting_named(name);
    if (!setting)
        snprintf(settings->error, sizeof settings->error, "unknown option \"%.*s\"",
                 SL_AT_MOST(200, name));
    return setting && apply(settings, setting, name, value);
}

bool sl_settings_load(sl_settings *settings)
{
    const char *run = getenv(RUN_VARIABLE);
    const char *journal = getenv(JOURNAL_VARIABLE);
    *settings = (sl_settings){.native = true,
                              .run = run ? strtoull(run, NULL, 16) : sl_os_process_identity()};
    snprintf(settings->journal, sizeof settings->journal, "%s", journal ? journal : "");
    for (const sl_setting *setting = sl_setting_table; setting->name; setting++) {
        if (setting->fallback)
            parse(setting, setting->fallback, member_of(settings, setting));
    }
    for (const sl_setting *setting = sl_setting_table; setting->name; setting++) {
        char variable[SPELLING_MAX];
        const char *value = getenv(variable_of(setting, variable));
        if (value && *value && !apply(settings, setting, variable, value))
            return false;
    }
    return true;
}

bool sl_settings_value_allows_control(const char *value)
{
    bool is_on = false;
    return !value || !*value || (parse_truth(value, &is_on) && is_on);
}

bool sl_settings_allow_control(void)
{
    return sl_settings_value_allows_control(getenv("SLOTLIGHT_CONTROL"));
}

char *sl_settings_path(sl_settings *settings, const sl_setting *setting)
{
    return setting->kind == SL_SETTING_PATH ? member_of(settings, setting) : NULL;
}

static bool anchor(sl_settings *settings, char path[PATH_MAX])
{
    if (path[0] == '/' || !path[0])
        return true;
    char *directory = getcwd(NULL, 0);
    char *anchored = NULL;
    bool joined = directory && asprintf(&anchored, "%s/%s", directory, path) >= 0;
    int error = joined ? ENAMETOOLONG : errno;
    bool fits = joined && parse_path(anchored, path);
    if (!fits) {
        snprintf(settings->error, sizeof settings->error, "cannot write %.*s: %s",
                 SL_AT_MOST(200, path), strerror(error));
    }
    free(directory);
    if (joined)
        free(anchored);
    return fits;
}

bool sl_settings_anchor_output(sl_settings *settings)
{
    for (const sl_setting *setting = sl_setting_table; setting->name; setting++) {
        char *path = sl_settings_path(settings, setting);
        if (path && !anchor(settings, path))
            return false;
    }
    return true;
}

/* A default path is exported too, since it may have been anchored. */
bool sl_settings_export(sl_settings *settings)
{
    char variable[SPELLING_MAX];
    char digits[SPELLING_MAX];
    for (const sl_setting *setting = sl_setting_table; setting->name; setting++) {
        const char *value = spell(setting, member_of(settings, setting), digits);
        if ((*is_given(settings, setting) || setting->kind == SL_SETTING_PATH) &&
            setenv(variable_of(setting, variable), value, 1) != 0)
            return false;
    }
    snprintf(digits, sizeof digits, "%" PRIx64, settings->run);
    return setenv(RUN_VARIABLE, digits, 1) == 0 &&
           setenv(JOURNAL_VARIABLE, settings->journal, 1) == 0;
}

/* ---- What follows from them ---- */

static const char *journal_of(const sl_settings *settings)
{
    return settings->journal[0] ? settings->journal : NULL;
}

void sl_settings_decline(const sl_settings *settings, const char *reason)
{
    sl_say("%s; the program runs unprofiled", reason);
    sl_journal_decline(journal_of(settings));
}

bool sl_settings_want_recording(const sl_settings *settings, bool are_probes_built)
{
    if (settings->probes && !are_probes_built)
        sl_say(SL_NO_PROBES_MESSAGE);
    bool is_wanted = !settings->probes || settings->has_alloc ||
                     (settings->has_native && settings->native) || settings->time != SL_TIME_OFF ||
                     settings->heap_map || settings->snapshot || settings->report[0] ||
                     sl_threshold_is_set(settings->snapshot_at);
    is_wanted = is_wanted && !settings->idle;
    if (!is_wanted)
        sl_journal_decline(journal_of(settings));
    return is_wanted;
}

sl_recorder_options sl_settings_recorder_options(const sl_settings *settings)
{
    const uint32_t intervals[] = {[SL_ALLOC_EXACT] = 1,
                                  [SL_ALLOC_SAMPLED] = settings->interval,
                                  [SL_ALLOC_OFF] = SL_NO_OBJECTS,
                                  [SL_ALLOC_LIGHT] = settings->interval};
    return (sl_recorder_options){
        .size = sizeof(sl_recorder_options),
        .output = settings->output,
        .run = settings->run,
        .journal = journal_of(settings),
        .interval = intervals[settings->alloc],
        .max_stacks = settings->max_stacks,
        .heap_map_budget = settings->heap_map_megabytes * UINT64_C(1000000),
        .rotate_bytes = settings->rotate_bytes,
        .rotate_seconds = settings->rotate_seconds,
        .max_disk_bytes = settings->max_disk_bytes,
    };
}

sl_reporter_options sl_settings_reporter_options(const sl_settings *settings)
{
    return (sl_reporter_options){settings->report, settings->run, settings->has_top, settings->top};
}
