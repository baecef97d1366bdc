/* What each label cost for each request, job or test that ran under it. */
#ifndef SL_ANALYSIS_REQUESTS_H
#define SL_ANALYSIS_REQUESTS_H

#include "analysis/aggregate.h"
#include "analysis/ranking.h"

typedef enum {
    SL_EACH_OBJECTS,
    SL_EACH_BYTES,
    SL_EACH_RETAINED,
    SL_EACH_GC,
    SL_EACH_CPU,
    SL_EACH_WALL,
    SL_EACH_FIGURES,
} sl_request_figure;

/* Each one's unit, field and heading. */
extern const sl_quantity_info sl_request_figures[SL_EACH_FIGURES];

typedef struct {
    uint32_t label; /* an id of the profile's texts */
    double count;
    struct {
        double sum;
        double count; /* of the requests that the sum is of */
        double most;  /* that one request had, or 0 if that is not known */
    } figures[SL_EACH_FIGURES];
} sl_label_costs;

typedef struct {
    sl_table labels;  /* sl_label_costs, of those that were entered */
    sl_table entries; /* how often each was, by the label that it was entered from */
    bool lacks_cpu;   /* of some requests */
} sl_request_profile;

sl_request_profile sl_request_profile_new(void);
void sl_request_profile_free(sl_request_profile *requests);

/* The measures that figures for each request are made of. */
unsigned sl_request_measures(const sl_filter *filter);

/* Adds a recording's requests, and those of its costs that are of the measures in `measures`. */
void sl_request_profile_add(sl_request_profile *requests, sl_aggregation *aggregation,
                            unsigned measures);

/* Returns NULL if no request ran under exactly this label. */
const sl_label_costs *sl_requests_of(const sl_request_profile *requests, uint32_t label);

/* How often work came to have all of some pairs, and those of the filter. Either may be NULL. */
double sl_requests_count(const sl_request_profile *requests, const sl_string_set *texts,
                         const char *pairs, const sl_filter *filter);

/* The mean for one request, or -1 if it is not known. */
static inline double sl_label_mean(const sl_label_costs *costs, sl_request_figure figure)
{
    return costs->figures[figure].count > 0
               ? costs->figures[figure].sum / costs->figures[figure].count
               : -1;
}

#endif
