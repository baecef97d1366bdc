/* The settings of a recording. SL_SETTINGS is their one table. A row of it is a member of
 * `sl_settings`, a flag of `run` and of `ctl start`, a variable, a Ruby keyword and an option of
 * Mono's, with its line of help and its completion. Any thread may call these, outside a GC. */
#ifndef SL_CONFIG_SETTINGS_H
#define SL_CONFIG_SETTINGS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/message.h"
#include "files/reporter.h"
#include "slotlight/slotlight.h"

typedef enum {
    SL_ALLOC_EXACT,
    SL_ALLOC_SAMPLED,
    SL_ALLOC_OFF,
    SL_ALLOC_LIGHT,
} sl_alloc_mode;

typedef enum {
    SL_STACKS_FAST,
    SL_STACKS_PUBLIC,
    SL_STACKS_CHECKED,
} sl_stack_mode;

extern const char *const sl_alloc_modes[];
extern const char *const sl_time_modes[];
extern const char *const sl_stack_modes[];

#define SL_DEFAULT_OUTPUT "slotlight-$PID.slot"

#define SL_NO_PROBES_MESSAGE                                                                       \
    "this build has no probes: apt-get install systemtap-sdt-dev, then install Slotlight again"

#define SL_DEFAULT_MAX_STACKS 2000000
#define SL_MAX_STACKS_LIMIT 100000000
#define SL_DEFAULT_HEAP_MAP_MEGABYTES 64

typedef char sl_path_setting[PATH_MAX];

/* At most one of the two is not 0. */
typedef struct {
    uint64_t bytes;
    uint32_t percent; /* of the container's memory limit */
} sl_threshold_setting;

static inline bool sl_threshold_is_set(sl_threshold_setting threshold)
{
    return threshold.bytes || threshold.percent;
}

/* A row is the member's type, the member, the flag's name, and the rest of an `sl_setting`. */
// clang-format off
#define SL_SETTINGS(ROW) \
    ROW(sl_path_setting, output, "output", SL_TAKES_PATH, .letter = 'o', .is_for_snapshot = true, \
        .fallback = SL_DEFAULT_OUTPUT, \
        .help = "the recording; without $PID, the first process gets PATH and the others PATH " \
                "with their pid added, and earlier runs move to the folder PATH.earlier") \
    ROW(sl_alloc_mode, alloc, "alloc", \
        SL_TAKES_MODE(sl_alloc_modes, "exact, sampled, light or off"), \
        .help = "exact (the default), sampled, light (cheap enough to leave on), or off (the " \
                "default with --time)") \
    ROW(bool, native, "native", SL_TAKES_ON_OR_OFF, \
        .help = "whether malloc is sampled too; on unless --alloc is off") \
    ROW(sl_time_mode, time, "time", SL_TAKES_MODE(sl_time_modes, "cpu, wall or off"), \
        .help = "cpu or wall, to sample every thread; or off (the default)") \
    ROW(uint32_t, hz, "hz", SL_TAKES_NUMBER(1, 1000000), .fallback = "1000", \
        .help = "samples a second") \
    ROW(sl_path_setting, report, "report", SL_TAKES_PATH, \
        .help = "also write a text report for each process; takes $PID") \
    ROW(uint32_t, interval, "interval", SL_TAKES_NUMBER(2, 1000000), .fallback = "100", \
        .help = "when sampled, count one object in N on average") \
    ROW(uint64_t, rotate_bytes, "rotate-size", SL_TAKES_SIZE(10000, "500kB or 64MB"), \
        .help = "start a new piece of the recording after this much, such as 64MB") \
    ROW(uint64_t, rotate_seconds, "rotate-time", SL_TAKES_TIME, \
        .help = "start a new piece after this long, such as 60s or 1h") \
    ROW(uint64_t, max_disk_bytes, "max-disk", SL_TAKES_SIZE(1000000, "200MB or 2GB"), \
        .help = "delete the oldest recordings of this output to stay under SIZE") \
    ROW(bool, heap_map, "heap-map", SL_IS_SWITCH, \
        .help = "a picture of the heap at each GC phase, for slotlight heapmap") \
    ROW(uint32_t, heap_map_megabytes, "heap-map-budget", \
        SL_TAKES_COUNT(1, 1000000, "a number of megabytes"), \
        .fallback = SL_QUOTE(SL_DEFAULT_HEAP_MAP_MEGABYTES), \
        .help = "the megabytes that those pictures may take") \
    ROW(bool, snapshot, "snapshot", SL_IS_SWITCH, \
        .help = "every object and reference at exit, for slotlight heap") \
    ROW(sl_threshold_setting, snapshot_at, "snapshot-at", SL_TAKES_THRESHOLD, \
        .help = "one snapshot when resident memory passes SIZE, or the container N% of its limit") \
    ROW(bool, snapshot_strings, "snapshot-strings", SL_IS_SWITCH, .is_for_snapshot = true, \
        .help = "keep the start of each string in snapshots") \
    ROW(bool, idle, "idle", SL_IS_SWITCH, .is_for_launch_only = true, \
        .help = "record nothing until slotlight ctl PID start") \
    ROW(bool, control, "control", SL_TAKES_ON_OR_OFF, .fallback = "on", \
        .is_for_launch_only = true, .help = "whether processes answer slotlight ctl") \
    ROW(bool, probes, "probes", SL_IS_SWITCH, .is_for_launch_only = true, \
        .help = "only load the probes for bpftrace, which a recording has too") \
    ROW(uint32_t, max_stacks, "max-stacks", SL_TAKES_NUMBER(100, SL_MAX_STACKS_LIMIT), \
        .fallback = SL_QUOTE(SL_DEFAULT_MAX_STACKS), .help = "the cap on distinct stacks") \
    ROW(sl_stack_mode, stacks, "stacks", SL_TAKES_MODE(sl_stack_modes, "fast, public or checked"), \
        .help = "fast (the default), public (the runtime's API) or checked (both)") \
    ROW(uint32_t, top, "top", SL_TAKES_COUNT(0, UINT32_MAX, "a number of rows, or 0 for all"), \
        .help = "rows in the summary (default 5) and in each text report (25)") \
    ROW(bool, quiet, "quiet", SL_IS_SWITCH, .letter = 'q', .help = "no summary")
// clang-format on

#define SL_SETTING_MEMBER(type, member, ...) type member;
#define SL_SETTING_IS_GIVEN(type, member, ...) bool has_##member;

/* Each setting has a member, and `has_` before its name says whether it was given. An empty path is
 * none, and a size or a time of 0 is no limit. */
typedef struct {
    SL_SETTINGS(SL_SETTING_MEMBER)
    SL_SETTINGS(SL_SETTING_IS_GIVEN)

    uint64_t run;
    char journal[PATH_MAX];
    char error[SL_MESSAGE_MAX]; /* why the last call returned false */
} sl_settings;

typedef enum {
    SL_SETTING_SWITCH,    /* bool */
    SL_SETTING_COUNT,     /* uint32_t */
    SL_SETTING_MODE,      /* an enum */
    SL_SETTING_SIZE,      /* uint64_t, in bytes */
    SL_SETTING_TIME,      /* uint64_t, in seconds */
    SL_SETTING_PATH,      /* sl_path_setting */
    SL_SETTING_THRESHOLD, /* sl_threshold_setting */
} sl_setting_kind;

typedef struct {
    const char *name;
    const char *help;
    const char *fallback;    /* the default as it would be typed, or NULL for zero */
    char letter;             /* of its short flag, or 0 */
    bool is_for_launch_only; /* `ctl start` refuses it */
    bool is_for_snapshot;    /* `ctl snapshot` takes it */

    /* Set by one of the SL_TAKES_ macros of settings.c, or by SL_IS_SWITCH. */
    sl_setting_kind kind;
    const char *placeholder; /* for its value in the help, or NULL if the flag takes none */
    const char *expected;    /* completes "must be" */
    const char *const *choices;
    uint32_t least, most;

    size_t offset, has_offset; /* of its members */
} sl_setting;

/* The table's rows. The list ends with a NULL name. */
extern const sl_setting sl_setting_table[];

/* Finds a setting by its flag's name, with hyphens or underscores. Returns NULL if there is none.
 */
const sl_setting *sl_setting_named(const char *name);

/* The value of a setting that is a path, or NULL for any other kind. */
char *sl_settings_path(sl_settings *settings, const sl_setting *setting);

/* Starts from the defaults, then applies the SLOTLIGHT_* variables. */
bool sl_settings_load(sl_settings *settings);

/* Whether SLOTLIGHT_CONTROL lets the process listen. A value that makes no sense counts as off. */
bool sl_settings_allow_control(void);

/* Whether another process's SLOTLIGHT_CONTROL, which may be NULL, lets it listen. */
bool sl_settings_value_allows_control(const char *value);

/* Gives a setting, named as for `sl_setting_named`, the value that was typed for it. */
bool sl_settings_set(sl_settings *settings, const char *name, const char *value);

/* Ties relative file names to the present directory, which the program may leave. */
bool sl_settings_anchor_output(sl_settings *settings);

/* Sets the variables from which `sl_settings_load` gives a child process the same settings. */
bool sl_settings_export(sl_settings *settings);

/* Says why this process makes no recording, on stderr and to the launcher. */
void sl_settings_decline(const sl_settings *settings, const char *reason);

/* Whether to record now: not for `idle`, nor for `probes` with no option that only a recording can
 * serve. The launcher is then told. */
bool sl_settings_want_recording(const sl_settings *settings, bool are_probes_built);

/* What the recorder needs of the settings. The result points into them. */
sl_recorder_options sl_settings_recorder_options(const sl_settings *settings);

/* What the text report needs of the settings. The result points into them. */
sl_reporter_options sl_settings_reporter_options(const sl_settings *settings);

/* Reads a whole number from `least` to `most`, written as 1000 or 1_000. */
bool sl_parse_count(const char *text, uint32_t least, uint32_t most, uint32_t *count);

/* Reads a time such as 60, 60s, 15m or 1h. */
bool sl_parse_time(const char *text, uint64_t *seconds);

#endif
