/* Moves the text reports of earlier runs into an archive, so that a new run can have their names.
 */
#ifndef SL_FILES_EARLIER_REPORTS_H
#define SL_FILES_EARLIER_REPORTS_H

#include <stdint.h>

/* Moves earlier reports aside. `recordings` is empty, or the folder that an earlier run's
 * recordings have just moved to. Their reports follow them. A run that still has the name after
 * that moves to the report's own archive.
 */
void sl_earlier_reports_archive(const char *pattern, uint64_t own_run, const char *recordings);

/* Deletes the reports in an archived run's folder. */
void sl_earlier_reports_delete(const char *folder, const char *name);

#endif
