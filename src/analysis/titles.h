/* What a process is called, and what part it plays among the others of its run. */
#ifndef SL_ANALYSIS_TITLES_H
#define SL_ANALYSIS_TITLES_H

#include "analysis/process.h"

/* Sets what the recording alone says: the titles, `is_forked` and `is_daemon`. */
void sl_titles_read(sl_process *process, const sl_recording *recording);

/* Sets the role of each `sl_process`, and tells parents and workers apart by their titles. */
void sl_titles_assign_roles(sl_vector *processes);

#endif
