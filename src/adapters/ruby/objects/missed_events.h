/* Notices the objects and collections that Ruby fired no hook for, and warns of them in the
 * recording. Objects are checked against GC.stat. */
#ifndef SL_RUBY_OBJECTS_MISSED_EVENTS_H
#define SL_RUBY_OBJECTS_MISSED_EVENTS_H

#include <stdbool.h>

/* Starts the counts anew, as a step in the lifecycle. */
void sl_missed_open(void);

/* Brings the recording's warnings up to date. Call it within the session. */
void sl_missed_report(void);

/* Brings the warnings up to date from a job, unless the process is exiting. */
void sl_missed_report_outside_hook(void);

/* Counts the running collection as missed, once however often it is called. */
void sl_missed_note_hidden_collection(void);

/* Notes that a nearly full machine stack is a cause. */
void sl_missed_note_deep_stack(void);

/* Leave out the objects that compaction moves, which from 3.4 GC.stat counts as allocated. */
void sl_missed_before_compaction(void);
void sl_missed_after_compaction(void);

/* Notes that our at_exit handler has run. Ruby removes all hooks after those handlers, and the
 * little that it then allocates to shut down is no gap. So from now on only hooks report. */
void sl_missed_note_exit(void);

/* Reports what was missed after the at_exit handlers, if it is more than shutting down needs. */
void sl_missed_report_last(void);

#endif
