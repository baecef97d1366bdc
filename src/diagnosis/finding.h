/* A finding: one thing in a run that deserves attention, with the code behind it. */
#ifndef SL_DIAGNOSIS_FINDING_H
#define SL_DIAGNOSIS_FINDING_H

#include "analysis/profile.h"

/* Findings are ranked by this, and then by their size. */
typedef enum {
    SL_STAKE_UNBOUNDED, /* growth that goes on */
    SL_STAKE_MEMORY,
    SL_STAKE_COLLECTOR, /* the GC can't work as it should */
    SL_STAKE_COLLECTOR_CAUSE,
    SL_STAKE_TIME,
    SL_STAKE_REMARK, /* true of many healthy programs, and worth acting on */
} sl_stake;

typedef struct sl_finding sl_finding;

typedef struct {
    const char *name; /* in JSON */
    const char *title;
    sl_stake stake;
    sl_measure_id measure; /* that its amount is of, and that is its evidence */
    const char *view;      /* the options of `slotlight report` that show the evidence */
    bool is_of_label;      /* so that the view is narrowed to the finding's */
    bool is_of_one_moment; /* so the amounts of several processes don't add up */

    /* Returns the sentence, which the caller frees. `who` names the code. */
    char *(*describe)(const sl_finding *finding, const sl_profile *profile, const char *who);
} sl_finding_kind;

typedef struct {
    const char *title; /* or NULL if there is no chart */
    sl_unit unit;
    bool has_bars;
    sl_point points[SL_SLICES + 1]; /* on the run's clock */
} sl_chart;

/* Something to paste, which has been seen to give about its gain. Texts are ids of the profile's.
 */
typedef struct {
    uint32_t paste; /* or 0 if there is no advice */
    uint32_t where; /* it goes, as "in the parent" */
    double gain;
    sl_unit unit;
    uint32_t gain_of; /* follows the figure, as "in each worker" */
    uint32_t price;   /* follows "costs" */
} sl_advice;

/* Names are ids of the profile's texts, and are 0 where none is known. */
struct sl_finding {
    const sl_finding_kind *kind;
    sl_amount amount;
    sl_amount variance;
    sl_amount whole; /* that the amount is a part of */
    double per_second;
    sl_range time; /* on the run's clock */

    uint32_t line;    /* the frame to look at: the application's, if it has one */
    uint32_t made_at; /* the frame of a library that the line called, or else the same */
    size_t other_lines;
    uint32_t label;
    uint32_t top_label; /* where none has most of it */
    size_t other_labels;
    uint32_t class_name;
    uint32_t path; /* as in a cell */
    uint32_t setting;
    sl_advice advice;
    uint32_t held_by;
    double held_share;
    double hidden_bytes;    /* by which resident memory grew beyond what the objects report */
    double garbage_bytes;   /* that a peak had beside its amount */
    const char *grown_part; /* a clause on the part of resident memory that grew, or NULL */
    bool may_be_garbage;
    bool is_gone; /* its objects went away as the program ended */

    /* Of a leak that sampled blocks show. */
    double native_bytes; /* the part of it that its objects hold and do not report */
    double buffers;      /* of objects that were not counted themselves */
    size_t containers;   /* that are most of it, and that its line grows and may not have made */
    double block_bytes;  /* the usual size of its blocks */
    bool is_lost;
    bool may_be_wrapped; /* by objects that a sample missed */
    uint32_t function;
    uint32_t library;
    uint32_t gem;

    /* Where several processes have it, all but the amounts are of the one that has most. */
    uint32_t process;
    uint32_t last_process;
    size_t processes;
    double most;
    sl_chart chart;
};

/* One recording, as those who look for findings see it. */
typedef struct {
    const sl_profile *profile;
    const sl_process *process;
    sl_aggregation *aggregation;
    const sl_recording *recording;
    const sl_stack_table *stacks;
    const sl_leaks *leaks;
    sl_vector resident;  /* sl_point, without the profiler's own */
    sl_vector *warnings; /* char *, of the process */
    sl_vector *findings; /* sl_finding, of this recording so far */
} sl_examination;

/* Adds a finding of the examined process, and returns it to be filled in. */
sl_finding *sl_finding_add(const sl_examination *exam, const sl_finding_kind *kind);

/* A finding's size for each second of its time. */
double sl_finding_pace(const sl_finding *finding);

/* A finding's size, with its error if it is an estimate: "21.0 MB" or "about 21.0 MB (+-9%)". */
sl_short_text sl_finding_size(const sl_finding *finding);

#endif
