/* Writes the text reports that processes have begun. */
#ifndef SL_CLI_TEXT_REPORTS_H
#define SL_CLI_TEXT_REPORTS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t run;
    bool has_top;
    uint32_t top;
    int pid; /* of the one process whose end is known, or 0 */
    int wait_status;
} sl_text_reports;

/* Takes the file's run. With `has_ended`, `wait_status` is that of the file's process.
 * Returns false after one line on stderr. */
bool sl_text_reports_write(sl_text_reports *reports, const char *path, bool has_ended);

/* Writes those of the run, in the folder of `neighbour`, whose processes died without a word. */
void sl_text_reports_adopt_orphans(const sl_text_reports *reports, const char *neighbour);

#endif
