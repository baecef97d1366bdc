/* Rows that are in the tables of several subcommands. Each macro takes where its option goes. */
#ifndef SL_CLI_SHARED_OPTIONS_H
#define SL_CLI_SHARED_OPTIONS_H

#include "cli/command.h"

// clang-format off
#define SL_OPTION_BY(key, has_key) \
    {"by", "KEY", "class, site (the default), method (that of time), file, gem, thread, stack " \
     "or label; for native memory also library or function (its default)", \
     .number = (key), .is_given = (has_key), .choices = sl_key_names, \
     .choice_count = SL_KEY_OWNER}
#define SL_OPTION_APP(to_app) \
    {"app", NULL, "charge the nearest line of your own code, not gems or the stdlib", \
     .is_given = (to_app)}
#define SL_OPTION_SORT(order) \
    {"sort", "ORDER", "bytes (the default) or objects; for time, self or total", \
     .number = (order), .choices = sl_order_names}
#define SL_OPTION_TOP(top, has_top, help) \
    {"top", "N", help, .number = (top), .is_given = (has_top), .most = UINT32_MAX, \
     .expected = "a number of rows, or 0 for all"}
#define SL_OPTION_AT(snapshot, help) \
    {"at", "N", help, .number = (snapshot), .least = 1, .most = UINT32_MAX, \
     .expected = "the number of a snapshot, from 1"}
#define SL_OPTION_TIMEOUT(seconds) \
    {"timeout", "N", \
     "the seconds that a process has to begin (default 10); after them the request is withdrawn", \
     .number = (seconds), .least = 1, .most = 86400, \
     .expected = "a number of seconds from 1 to 86400"}
// clang-format on

/* The choices of --sort. The list ends with NULL. */
extern const char *const sl_order_names[];

/* The quantity that a choice of --sort stands for. */
static inline sl_quantity sl_order_quantity(uint32_t index)
{
    return index % 2 ? SL_COUNT : SL_SIZE;
}

/* One of the measures that `export` and `diff` have views of, or NULL past the last. */
const sl_measure *sl_exported_measure(size_t index);

/* The choices of --view in `export` and `diff`. */
sl_option_choice sl_exported_measure_choice(size_t index);

/* Returns false, after one line on stderr, unless a measure can be grouped by a key. */
bool sl_key_suits(sl_key key, const sl_measure *measure);

/* Spells a class's name as reports do. The caller frees the text. */
char *sl_class_as_reported(const char *typed);

#endif
