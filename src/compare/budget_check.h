/* Holds recordings against a budget: each limit's figure, and the sites behind it. */
#ifndef SL_COMPARE_BUDGET_CHECK_H
#define SL_COMPARE_BUDGET_CHECK_H

#include "analysis/profile.h"
#include "compare/vocabulary.h"

typedef struct {
    const sl_limit *limit;
    const sl_ranking *sites; /* behind its figure; set once all is read */

    /* For the longest pause or a percentile. */
    sl_vector pauses;       /* double */
    sl_ranking long_pauses; /* the sites of those that are over the limit */

    double requests; /* that a value per request is the mean of */
    double value;
    double error; /* half of the 95% interval, or 0 */
    bool is_absent;
    bool is_over;
    bool is_close; /* the limit is within the error */
} sl_verdict;

typedef struct {
    const char *budget_name;
    bool to_app;
    bool allows_incomplete;
    const sl_filter *filter;

    sl_profile profile;     /* it has a ranking for each limit */
    const sl_measure *lead; /* that the warnings are for */
    sl_vocabulary known;
    sl_vector verdicts; /* sl_verdict */
    size_t failures;
} sl_budget_check;

/* Set the first four members. Returns false, after a line on stderr for each, if a file can't be
 * read or a limit can't be answered. Free it either way, and before the budget. */
bool sl_budget_check_run(sl_budget_check *check, const sl_budget *budget, char *const *paths,
                         size_t count);
void sl_budget_check_free(sl_budget_check *check);

/* `top` is the sites to show of a failure, or 0 for all. */
void sl_budget_check_print(const sl_budget_check *check, uint32_t top, FILE *out);
void sl_budget_check_print_json(const sl_budget_check *check, uint32_t top, FILE *out);

#endif
