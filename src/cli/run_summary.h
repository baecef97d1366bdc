/* How `run` and `attach` learn which files their processes made, and sum those up. */
#ifndef SL_CLI_RUN_SUMMARY_H
#define SL_CLI_RUN_SUMMARY_H

#include <stdio.h>

#include "base/vector.h"
#include "config/settings.h"

/* Names it in the settings. Without a journal there is no summary, but still a recording. */
bool sl_run_create_journal(sl_settings *settings);

/* Adds the files that the processes made, in order. */
void sl_run_read_journal(FILE *journal, sl_vector *files);

/* Prints `opening` and the summary, unless no file can be read. */
void sl_run_summarize(const sl_settings *settings, const sl_vector *files, const char *opening,
                      FILE *out);

#endif
