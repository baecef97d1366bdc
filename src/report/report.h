/* A report: one view of a profile, ready to print as text or JSON. */
#ifndef SL_REPORT_REPORT_H
#define SL_REPORT_REPORT_H

#include "analysis/call_tree.h"
#include "analysis/require_tree.h"
#include "diagnosis/diagnosis.h"
#include "util/json_writer.h"

typedef struct sl_report sl_report;

/* A view with more than one table is one of these, and a line in views.c. */
typedef struct {
    const char *name;
    const char *question; /* for --help */
    const sl_measure *measure;
    sl_key default_key;
    uint32_t default_top;
    sl_split split;
    sl_split default_split;         /* in its place, unless a key is asked for */
    bool has_calls;                 /* it takes --tree and --focus */
    bool is_of_whole_processes;     /* it takes no key, and no filter of stacks */
    bool is_of_files;               /* its keys are file and gem */
    unsigned timeline_parts;        /* what --timeline adds, or 0 if it has none */
    void (*ask)(sl_report *report); /* for more than the first ranking, or NULL */
    void (*print)(const sl_report *report, FILE *out);
    void (*put_rows)(sl_json_writer *json, const sl_report *report); /* or NULL for the usual */
    void (*put_json)(sl_json_writer *json, const sl_report *report); /* its own fields, or NULL */
} sl_view;

struct sl_report {
    const sl_view *view;
    sl_query query; /* that of the profile's first ranking */
    uint32_t top;   /* rows to show, or 0 for all */
    sl_profile profile;

    sl_diagnosis diagnosis; /* the summary's */
    sl_require_tree requires;

    /* Set by `sl_report_ask_for_calls`. */
    size_t stacks; /* the index of a ranking, or 0 */
    bool wants_tree;
    const char *focus;
    sl_call_tree calls;
};

/* `query` gives the key, the order, `to_app` and maybe a split; the view gives the rest. The filter
 * may be NULL. The report must not move. */
void sl_report_init(sl_report *report, const sl_view *view, sl_query query, const sl_filter *filter,
                    uint32_t top);

/* For a view that has calls: adds the call tree, or the callers and callees of `focus`, or both. */
void sl_report_ask_for_calls(sl_report *report, bool wants_tree, const char *focus);

/* Adds the files that processes named as theirs, with the earlier pieces of each, as
 * `sl_profile_read` does. One that the disk cap has deleted since is left out. */
bool sl_report_add_own_files(sl_report *report, const sl_vector *paths, bool is_lenient);

/* Works out what is shown, once the profile has all its recordings. */
void sl_report_finish(sl_report *report);
void sl_report_free(sl_report *report);

#endif
