/* Holds recordings against a budget: each limit's figure, and the sites behind it. */
#ifndef SL_COMPARE_BUDGET_CHECK_H
#define SL_COMPARE_BUDGET_CHECK_H

#include "compare/scope.h"
#include "report/report.h"

typedef struct {
    const sl_limit *limit;
    sl_ranking sites; /* for the longest pause or a percentile, those of the pauses over it */
    sl_vector pauses; /* double */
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

    sl_report report; /* for its processes and warnings */
    sl_vocabulary known;
    sl_vector verdicts; /* sl_verdict */
    size_t failures;
} sl_budget_check;

/* Set the first three members. Returns false, after a line on stderr for each, if a file can't be
 * read or a limit can't be answered. Free it either way, and before the budget. */
bool sl_budget_check_run(sl_budget_check *check, const sl_budget *budget, char *const *paths,
                         size_t count);
void sl_budget_check_free(sl_budget_check *check);

/* `top` is the sites to show of a failure, or 0 for all. */
void sl_budget_check_print(const sl_budget_check *check, uint32_t top, FILE *out);
bool sl_budget_check_print_json(const sl_budget_check *check, uint32_t top, FILE *out);

#endif
