/* The values of options that several commands take. A bad one gets one line on stderr. */
#ifndef SL_CLI_CHOICES_H
#define SL_CLI_CHOICES_H

#include "report/report.h"

bool sl_choose_view(const sl_view **chosen, const char *name);
bool sl_choose_order(bool *by_objects, const char *name);
bool sl_choose_key(sl_key *key, const char *name);
bool sl_choose_top(uint32_t *top, const char *text);

/* Replaces `*owned`, which the caller frees, with the name as reports spell it, and returns that.
 */
char *sl_choose_class(char **owned, const char *name);

/* For completion. The list ends after `count` names, or at a NULL. */
void sl_print_names(const char *const *names, size_t count);

/* The values of --by and --sort. */
void sl_print_ranking_choices(const char *option);

#endif
