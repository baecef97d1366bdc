/* A report: one view of a profile, ready to print as text or JSON. */
#ifndef SL_REPORT_REPORT_H
#define SL_REPORT_REPORT_H

#include <stdio.h>

#include "analysis/call_tree.h"
#include "analysis/profile.h"
#include "diagnosis/findings.h"
#include "heap_graph/site_holders.h"

typedef struct sl_report sl_report;

/* A new view is one of these, and a line in `sl_views`. */
typedef struct {
    const char *name;
    const char *question; /* for --help */
    const char *title;
    const char *footnote; /* or NULL */
    sl_measure measure;
    sl_key default_key;
    uint32_t default_top;
    sl_subject subject;
    bool splits_by_path;
    bool splits_by_thread;
    bool shows_lifetimes;
    bool has_findings;
    void (*ask)(sl_report *report); /* for more rankings than the first, or NULL */
    void (*print)(const sl_report *report, FILE *out);
} sl_view;

/* Ends with NULL. The first is the default. */
extern const sl_view *const sl_views[];

struct sl_report {
    const sl_view *view;
    sl_query query; /* that of the profile's first ranking */
    uint32_t top;   /* rows to show, or 0 for all */
    sl_profile profile;
    sl_findings findings;
    sl_site_holders holders; /* for the findings */

    /* Set by `sl_report_ask_for_calls`. */
    size_t stacks; /* the index of a ranking, or 0 */
    bool wants_tree;
    const char *focus;
    sl_call_tree calls;
};

/* `query` gives the key, the order and the filters; the view gives the rest. */
sl_report sl_report_new(const sl_view *view, sl_query query, uint32_t top);

/* For a view of time: adds the call tree, or the callers and callees of `focus`, or both. */
void sl_report_ask_for_calls(sl_report *report, bool wants_tree, const char *focus);

/* Returns false if a file can't be read, after one line on stderr. With `is_lenient` it goes on. */
bool sl_report_add_files(sl_report *report, char *const *paths, size_t count, bool is_lenient);

/* The same for the files that processes named as theirs, with the earlier pieces of each. One that
 * the disk cap has deleted since is left out. */
bool sl_report_add_own_files(sl_report *report, const sl_vector *paths, bool is_lenient);

void sl_report_finish(sl_report *report);
void sl_report_free(sl_report *report);

/* What holds the objects of a finding that is about live ones, or NULL if no snapshot says. */
const sl_site_holder *sl_report_holder_of(const sl_report *report, const sl_finding *finding);

size_t sl_report_rows_shown(const sl_report *report, const sl_ranking *ranking);

#endif
