/* The values of options that several commands take. A bad one gets one line on stderr. */
#ifndef SL_CLI_CHOICES_H
#define SL_CLI_CHOICES_H

#include "report/report.h"

bool sl_choose_view(const sl_view **chosen, const char *name);
/* Chooses among the measures that `export` and `diff` have views of. */
bool sl_choose_measure(const sl_measure **chosen, const char *name);

bool sl_choose_order(sl_quantity *order, const char *name);
bool sl_choose_key(sl_key *key, const char *name);
bool sl_choose_top(uint32_t *top, const char *text);

/* Replaces `*owned`, which the caller frees, with the name as reports spell it, and returns that.
 */
char *sl_choose_class(char **owned, const char *name);

/* For completion. The list ends after `count` names, or at a NULL. */
void sl_print_names(const char *const *names, size_t count);

/* Prints the names that `sl_choose_measure` takes, a line each. */
void sl_print_measure_choices(void);

/* Lists those names as in "allocations, live or time". The caller frees the text. */
char *sl_list_measures(void);

/* The values of --by and --sort. */
void sl_print_ranking_choices(const char *option);

#endif
