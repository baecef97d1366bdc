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

/* Finishes one report, and sets `reports->run` to its run. With `has_ended`, `wait_status` is that
 * of its process. */
bool sl_text_reports_write(sl_text_reports *reports, const char *path, bool has_ended);

/* Finishes the run's reports, in the folder of `neighbour`, whose processes died without a word. */
void sl_text_reports_adopt_orphans(const sl_text_reports *reports, const char *neighbour);

#endif
