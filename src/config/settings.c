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
#define CONTROL_VARIABLE "SLOTLIGHT_CONTROL"
#define JOURNAL_VARIABLE "SLOTLIGHT_JOURNAL"

const char *const sl_alloc_modes[] = {"exact", "sampled", "off", "light", NULL};
const char *const sl_time_modes[] = {"off", "cpu", "wall", NULL};
const char *const sl_stack_modes[] = {"fast", "public", "checked", NULL};
static const char *const truth_words[] = {"0",   "1",   "false", "true", "no",
                                          "yes", "off", "on",    NULL};

static int find_word(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++) {
        if (strcasecmp(words[i], word) == 0)
            return i;
    }
    return -1;
}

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

static bool parse_path(const char *text, char path[PATH_MAX])
{
    if (!*text || strlen(text) >= PATH_MAX)
        return false;
    snprintf(path, PATH_MAX, "%s", text);
    return true;
}

static bool parse_output(sl_settings *settings, const char *text)
{
    settings->has_output = true;
    return parse_path(text, settings->output);
}

static bool parse_report(sl_settings *settings, const char *text)
{
    return parse_path(text, settings->report);
}

static bool parse_alloc(sl_settings *settings, const char *text)
{
    int index = find_word(sl_alloc_modes, text);
    if (index < 0)
        return false;
    settings->alloc = (sl_alloc_mode)index;
    settings->has_alloc = true;
    return true;
}

static bool parse_time(sl_settings *settings, const char *text)
{
    int index = find_word(sl_time_modes, text);
    if (index < 0)
        return false;
    settings->time = (sl_time_mode)index;
    if (!settings->has_alloc)
        settings->alloc = settings->time == SL_TIME_OFF ? SL_ALLOC_EXACT : SL_ALLOC_OFF;
    return true;
}

static bool parse_hz(sl_settings *settings, const char *text)
{
    return sl_parse_count(text, 1, 1000000, &settings->hz);
}

static bool parse_stacks(sl_settings *settings, const char *text)
{
    int index = find_word(sl_stack_modes, text);
    if (index >= 0)
        settings->stacks = (sl_stack_mode)index;
    return index >= 0;
}

static bool parse_interval(sl_settings *settings, const char *text)
{
    return sl_parse_count(text, 2, 1000000, &settings->interval);
}

static bool parse_max_stacks(sl_settings *settings, const char *text)
{
    return sl_parse_count(text, 100, SL_MAX_STACKS_LIMIT, &settings->max_stacks);
}

static bool parse_top(sl_settings *settings, const char *text)
{
    settings->has_top = true;
    return sl_parse_count(text, 0, UINT32_MAX, &settings->top);
}

static bool parse_truth(const char *text, bool *truth)
{
    int index = find_word(truth_words, text);
    if (index >= 0)
        *truth = index % 2;
    return index >= 0;
}

static bool parse_quiet(sl_settings *settings, const char *text)
{
    return parse_truth(text, &settings->quiet);
}

static bool parse_idle(sl_settings *settings, const char *text)
{
    return parse_truth(text, &settings->idle);
}

static bool parse_control(sl_settings *settings, const char *text)
{
    settings->has_control = true;
    return parse_truth(text, &settings->control);
}

static bool parse_probes(sl_settings *settings, const char *text)
{
    return parse_truth(text, &settings->probes);
}

static bool parse_snapshot(sl_settings *settings, const char *text)
{
    return parse_truth(text, &settings->snapshot);
}

static bool parse_snapshot_strings(sl_settings *settings, const char *text)
{
    settings->has_snapshot_strings = true;
    return parse_truth(text, &settings->snapshot_strings);
}

static bool parse_heap_map(sl_settings *settings, const char *text)
{
    return parse_truth(text, &settings->heap_map);
}

static bool parse_heap_map_budget(sl_settings *settings, const char *text)
{
    return sl_parse_count(text, 1, 1000000, &settings->heap_map_megabytes);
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

static bool parse_rotate_size(sl_settings *settings, const char *text)
{
    return parse_size(text, 10000, &settings->rotate_bytes);
}

static bool parse_max_disk(sl_settings *settings, const char *text)
{
    return parse_size(text, 1000000, &settings->max_disk_bytes);
}

static bool parse_rotate_time(sl_settings *settings, const char *text)
{
    static const unit units[] = {{"", 1},     {"s", 1},     {"m", 60}, {"min", 60},
                                 {"h", 3600}, {"d", 86400}, {NULL, 0}};
    return parse_amount(text, units, &settings->rotate_seconds) &&
           settings->rotate_seconds <= UINT32_MAX;
}

typedef struct {
    const char *name;
    const char *variable;
    bool (*parse)(sl_settings *settings, const char *text);
    const char *expected;
} setting;

static const setting known_settings[] = {
    {"output", "SLOTLIGHT_OUTPUT", parse_output, "a file name"},
    {"alloc", "SLOTLIGHT_ALLOC", parse_alloc, "exact, sampled, light or off"},
    {"time", "SLOTLIGHT_TIME", parse_time, "cpu, wall or off"},
    {"hz", "SLOTLIGHT_HZ", parse_hz, "a number from 1 to 1000000"},
    {"report", "SLOTLIGHT_REPORT", parse_report, "a file name"},
    {"stacks", "SLOTLIGHT_STACKS", parse_stacks, "fast, public or checked"},
    {"interval", "SLOTLIGHT_INTERVAL", parse_interval, "a number from 2 to 1000000"},
    {"max-stacks", "SLOTLIGHT_MAX_STACKS", parse_max_stacks, "a number from 100 to 100000000"},
    {"heap-map", "SLOTLIGHT_HEAP_MAP", parse_heap_map, "true or false"},
    {"heap-map-budget", "SLOTLIGHT_HEAP_MAP_BUDGET", parse_heap_map_budget,
     "a number of megabytes"},
    {"rotate-size", "SLOTLIGHT_ROTATE_SIZE", parse_rotate_size, "a size such as 500kB or 64MB"},
    {"rotate-time", "SLOTLIGHT_ROTATE_TIME", parse_rotate_time, "a time such as 60s, 15m or 1h"},
    {"max-disk", "SLOTLIGHT_MAX_DISK", parse_max_disk, "a size such as 200MB or 2GB"},
    {"idle", "SLOTLIGHT_IDLE", parse_idle, "true or false"},
    {"control", CONTROL_VARIABLE, parse_control, "on or off"},
    {"probes", "SLOTLIGHT_PROBES", parse_probes, "true or false"},
    {"snapshot", "SLOTLIGHT_SNAPSHOT", parse_snapshot, "true or false"},
    {"snapshot-strings", "SLOTLIGHT_SNAPSHOT_STRINGS", parse_snapshot_strings, "true or false"},
    {"top", "SLOTLIGHT_TOP", parse_top, "a number of rows, or 0 for all"},
    {"quiet", "SLOTLIGHT_QUIET", parse_quiet, "true or false"},
};

static bool apply(sl_settings *settings, const setting *known, const char *given_as,
                  const char *value)
{
    if (known->parse(settings, value))
        return true;
    snprintf(settings->error, sizeof settings->error, "%s must be %s, not \"%.*s\"", given_as,
             known->expected, SL_AT_MOST(200, value));
    return false;
}

static bool is_named(const setting *known, const char *name)
{
    const char *wanted = known->name;
    for (; *wanted && (*name == *wanted || (*name == '_' && *wanted == '-')); wanted++)
        name++;
    return !*wanted && !*name;
}

bool sl_settings_set(sl_settings *settings, const char *name, const char *value)
{
    for (size_t i = 0; i < SL_COUNT_OF(known_settings); i++) {
        if (is_named(&known_settings[i], name))
            return apply(settings, &known_settings[i], name, value);
    }
    snprintf(settings->error, sizeof settings->error, "unknown option \"%.*s\"",
             SL_AT_MOST(200, name));
    return false;
}

bool sl_settings_load(sl_settings *settings)
{
    *settings = (sl_settings){.output = SL_DEFAULT_OUTPUT,
                              .control = true,
                              .interval = 100,
                              .max_stacks = SL_DEFAULT_MAX_STACKS,
                              .hz = 1000,
                              .heap_map_megabytes = SL_DEFAULT_HEAP_MAP_MEGABYTES};
    const char *run = getenv(RUN_VARIABLE);
    const char *journal = getenv(JOURNAL_VARIABLE);
    settings->run = run ? strtoull(run, NULL, 16) : sl_os_process_identity();
    snprintf(settings->journal, sizeof settings->journal, "%s", journal ? journal : "");

    for (size_t i = 0; i < SL_COUNT_OF(known_settings); i++) {
        const setting *known = &known_settings[i];
        const char *value = getenv(known->variable);
        if (value && *value && !apply(settings, known, known->variable, value))
            return false;
    }
    return true;
}

bool sl_settings_allow_control(void)
{
    const char *value = getenv(CONTROL_VARIABLE);
    bool is_on = false;
    return !value || !*value || (parse_truth(value, &is_on) && is_on);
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
    return anchor(settings, settings->output) && anchor(settings, settings->report);
}

static bool export_amount(const char *variable, uint64_t amount, const char *unit_name)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRIu64 "%s", amount, unit_name);
    return setenv(variable, text, 1) == 0;
}

static bool export_number(const char *variable, uint32_t value)
{
    return export_amount(variable, value, "");
}

bool sl_settings_export(const sl_settings *settings)
{
    char run[24];
    snprintf(run, sizeof run, "%" PRIx64, settings->run);
    return setenv("SLOTLIGHT_OUTPUT", settings->output, 1) == 0 &&
           setenv("SLOTLIGHT_ALLOC", settings->has_alloc ? sl_alloc_modes[settings->alloc] : "",
                  1) == 0 &&
           setenv("SLOTLIGHT_TIME", sl_time_modes[settings->time], 1) == 0 &&
           export_number("SLOTLIGHT_HZ", settings->hz) &&
           setenv("SLOTLIGHT_REPORT", settings->report, 1) == 0 &&
           (!settings->has_top || export_number("SLOTLIGHT_TOP", settings->top)) &&
           setenv("SLOTLIGHT_STACKS", sl_stack_modes[settings->stacks], 1) == 0 &&
           export_number("SLOTLIGHT_INTERVAL", settings->interval) &&
           export_number("SLOTLIGHT_MAX_STACKS", settings->max_stacks) &&
           export_number("SLOTLIGHT_IDLE", settings->idle) &&
           export_number("SLOTLIGHT_PROBES", settings->probes) &&
           export_number("SLOTLIGHT_SNAPSHOT", settings->snapshot) &&
           export_number("SLOTLIGHT_SNAPSHOT_STRINGS", settings->snapshot_strings) &&
           export_number("SLOTLIGHT_HEAP_MAP", settings->heap_map) &&
           export_number("SLOTLIGHT_HEAP_MAP_BUDGET", settings->heap_map_megabytes) &&
           export_amount("SLOTLIGHT_ROTATE_SIZE", settings->rotate_bytes / 1000, "kB") &&
           export_amount("SLOTLIGHT_ROTATE_TIME", settings->rotate_seconds, "s") &&
           export_amount("SLOTLIGHT_MAX_DISK", settings->max_disk_bytes / 1000, "kB") &&
           setenv(RUN_VARIABLE, run, 1) == 0 && setenv(JOURNAL_VARIABLE, settings->journal, 1) == 0;
}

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
    bool is_wanted = !settings->probes || settings->has_alloc || settings->time != SL_TIME_OFF ||
                     settings->heap_map || settings->snapshot || settings->report[0];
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
