/* Reads the costs of the measures of time from a recording. Sizes are nanoseconds. */
#ifndef SL_ANALYSIS_TIME_COSTS_H
#define SL_ANALYSIS_TIME_COSTS_H

#include "analysis/cost.h"

/* Reads the program's own collections, each charged to what triggered it. Its path is the reason,
 * and a major one counts in part 1. */
void sl_read_collections(const sl_cost_reader *reader);

/* Reads the samples of threads. A sample's part is its state, from 1. */
void sl_read_samples(const sl_cost_reader *reader);

/* Reads the JIT's work, charged to what was compiled. */
void sl_read_compilations(const sl_cost_reader *reader);

sl_cost sl_collection_cost(const sl_cycle *cycle);
sl_cost sl_sample_cost(const sl_recording *recording, const sl_sample *sample);

/* Requests count when they end, and their size is their CPU time. */
sl_cost sl_request_cost(const sl_request_group *group);
void sl_read_requests(const sl_cost_reader *reader);

void sl_read_loads(const sl_cost_reader *reader);

#endif
