/* Figures and names as people read them. */
#ifndef SL_REPORT_WORDS_H
#define SL_REPORT_WORDS_H

#include "diagnosis/findings.h"

/* Returned by value, so that several fit in one printf. */
typedef struct {
    char text[48];
} sl_short_text;

sl_short_text sl_format_count(double count);                     /* 1,234,567 */
sl_short_text sl_format_counted(double count, const char *noun); /* 1 object, 2 objects */
sl_short_text sl_format_bytes(double bytes);                     /* 12.3 MB, in powers of 1000 */
sl_short_text sl_format_percent(double share);                   /* 45%, <1% */
sl_short_text sl_format_part(double part, double whole);         /* 45.2% */
sl_short_text sl_format_duration(double ns);                     /* 1.4 s */

/* The half-width of the 95% interval as a share, such as +-4%. */
sl_short_text sl_word_error(const sl_figures *figures, bool of_objects);

const char *sl_word_code(sl_code_kind kind);
const char *sl_word_state(sl_thread_state state);

/* A path without the present directory. It points into `path`. */
const char *sl_shorten_path(const char *path);

/* The row's name, with a file's path from its gem, library or the present directory.
 * The caller frees these. */
char *sl_short_name(const sl_ranking *ranking, const sl_row *row);
char *sl_finding_sentence(const sl_finding *finding);

/* The options of `slotlight report` that show the evidence. */
const char *sl_finding_options(const sl_finding *finding);
const char *sl_finding_name(const sl_finding *finding);

#endif
