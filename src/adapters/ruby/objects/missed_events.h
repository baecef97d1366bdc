/* Notices the objects and collections that Ruby fired no hook for, and warns of them in the
 * recording. Objects are checked against GC.stat. */
#ifndef SL_RUBY_OBJECTS_MISSED_EVENTS_H
#define SL_RUBY_OBJECTS_MISSED_EVENTS_H

#include <stdbool.h>

void sl_gaps_start(void);

/* Within the session. */
void sl_gaps_report(void);
void sl_gaps_report_outside_hook(void);

/* Callable more than once in a collection. */
void sl_gaps_note_hidden_collection(void);

void sl_gaps_note_deep_stack(void);

/* From 3.4, GC.stat counts each object that compaction moves as an allocation. */
void sl_gaps_before_compaction(void);
void sl_gaps_after_compaction(void);

/* Ruby removes all hooks after the at_exit handlers, and the little that it then allocates to shut
 * down is no gap. So from our handler on only hooks report, until the finalizers' last report. */
void sl_gaps_note_exit(void);
void sl_gaps_report_last(void);

#endif
