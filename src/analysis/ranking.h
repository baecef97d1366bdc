/* Answers one query over any number of recordings: rows by a key, weighted and sorted. */
#ifndef SL_ANALYSIS_RANKING_H
#define SL_ANALYSIS_RANKING_H

#include <regex.h>

#include "analysis/census.h"
#include "analysis/keys.h"
#include "analysis/time_profile.h"

typedef enum {
    SL_OF_OBJECTS,
    SL_OF_COLLECTIONS, /* a collection's path is its reason */
    SL_OF_TIME,
    SL_OF_COMPILATIONS, /* each is a sample of the method that was compiled */
} sl_subject;

typedef struct {
    sl_subject subject;
    sl_measure measure;
    sl_key key;
    bool splits_by_path;
    bool splits_by_thread; /* a row's path is then an index into the time profile's threads */
    bool to_app;
    bool sorts_by_objects;   /* or by collections, or by total time */
    const char *only_class;  /* or NULL */
    const char *only_thread; /* or NULL */
    const regex_t *match;    /* on a row's name, or NULL */
} sl_query;

typedef struct {
    sl_amount amount;
    sl_amount variance; /* 0 unless sampled */
    double died[SL_AGE_GROUPS];
    double live_objects;
    double collections;
    double full_collections;
    double pause_ns;
    sl_time_figures time;
} sl_figures;

typedef struct {
    uint32_t label;
    uint32_t path;
} sl_row_key;

typedef struct {
    sl_row_key key;
    sl_figures figures;
    uint64_t last_walk;

    /* For a key that is code, these describe the row's biggest origin. */
    double biggest;
    sl_code_kind code;
    uint32_t method;
    uint32_t root_size; /* of its file's path */
} sl_row;

typedef struct {
    sl_query query;
    sl_labels labels;
    sl_table open_rows;
    sl_amount covariance;  /* what the variance of the total has beyond those of the rows */
    uint64_t walks;        /* down sampled stacks */
    uint32_t thread_count; /* of the recordings so far */

    /* Set by `sl_ranking_finish`. */
    sl_vector rows; /* sl_row, biggest first */
    sl_figures total;
} sl_ranking;

sl_ranking sl_ranking_new(sl_query query);
void sl_ranking_finish(sl_ranking *ranking);
void sl_ranking_free(sl_ranking *ranking);

/* The caller frees the name. */
char *sl_ranking_name(const sl_ranking *ranking, const sl_row *row);

/* For a row's `method` or `key.path`. */
const char *sl_ranking_text(const sl_ranking *ranking, uint32_t label);

/* The row's part of the total, from 0 to 1, in what the rows are sorted by. */
double sl_ranking_share(const sl_ranking *ranking, const sl_row *row);

void sl_figures_add(sl_figures *sum, const sl_figures *figures);

/* Bytes, pause time or self time. */
double sl_figures_size(const sl_figures *figures);

/* Half the width of the 95% confidence interval. */
sl_amount sl_figures_error(const sl_figures *figures);

static inline const sl_row *sl_ranking_row(const sl_ranking *ranking, size_t index)
{
    return sl_vector_at(&ranking->rows, index);
}

#endif
