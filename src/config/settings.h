/* The settings of a recording. One table parses them for the command line, the environment and
 * an adapter's own API, so the three can't drift apart. */
#ifndef SL_CONFIG_SETTINGS_H
#define SL_CONFIG_SETTINGS_H

#include <limits.h>
#include <stdbool.h>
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

enum {
    SL_DEFAULT_MAX_STACKS = 2000000,
    SL_MAX_STACKS_LIMIT = 100000000,
    SL_DEFAULT_HEAP_MAP_MEGABYTES = 64,
};

typedef struct {
    char output[PATH_MAX];
    bool has_output;       /* it was given */
    char report[PATH_MAX]; /* empty for none */
    sl_alloc_mode alloc;
    bool has_alloc; /* it was given, and so does not follow from `time` */
    sl_time_mode time;
    uint32_t hz;
    sl_stack_mode stacks;
    uint32_t interval;
    uint32_t max_stacks;
    uint32_t top;
    bool has_top; /* if not, each report has its own default */
    bool quiet;
    bool idle;        /* nothing is recorded until `slotlight ctl` says so */
    bool control;     /* the process listens for that */
    bool has_control; /* it was given */
    bool probes;
    bool snapshot;
    bool snapshot_strings;
    bool has_snapshot_strings; /* it was given */
    bool heap_map;
    uint32_t heap_map_megabytes;
    uint64_t rotate_bytes; /* these three are 0 for no limit */
    uint64_t rotate_seconds;
    uint64_t max_disk_bytes;

    uint64_t run;
    char journal[PATH_MAX];

    char error[SL_MESSAGE_MAX]; /* why the last call returned false */
} sl_settings;

/* Starts from the defaults, then applies the SLOTLIGHT_* variables. */
bool sl_settings_load(sl_settings *settings);

/* Reads only SLOTLIGHT_CONTROL. A value that makes no sense counts as off. */
bool sl_settings_allow_control(void);

/* `name` is a long option's name, with hyphens or underscores. */
bool sl_settings_set(sl_settings *settings, const char *name, const char *value);

/* Ties relative file names to the present directory, which the program may leave. */
bool sl_settings_anchor_output(sl_settings *settings);

/* Sets the variables from which `sl_settings_load` gives a child process the same settings. */
bool sl_settings_export(const sl_settings *settings);

/* Says why this process makes no recording, on stderr and to the launcher. */
void sl_settings_decline(const sl_settings *settings, const char *reason);

/* False for `idle`, and for `probes` with no option that only a recording can serve. The launcher
 * is then told. */
bool sl_settings_want_recording(const sl_settings *settings, bool are_probes_built);

/* The result points into `settings`. */
sl_recorder_options sl_settings_recorder_options(const sl_settings *settings);

/* What the text report needs of the settings. The result points into them. */
sl_reporter_options sl_settings_reporter_options(const sl_settings *settings);

/* Reads a whole number from `least` to `most`, written as 1000 or 1_000. */
bool sl_parse_count(const char *text, uint32_t least, uint32_t most, uint32_t *count);

#endif
