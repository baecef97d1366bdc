/* The journal: a temporary file through which processes tell `slotlight run` what they did.
 *
 * Each recording adds one NUL-terminated entry: its run in hex, a space, and its path. Every
 * process also makes the file executable, which works when the disk has no room for an entry.
 * lib/slotlight/unavailable.rb does that too. */
#ifndef SL_FILES_JOURNAL_H
#define SL_FILES_JOURNAL_H

#include <stdint.h>
#include <sys/stat.h>

#define SL_JOURNAL_SEEN_MODE S_IXUSR

/* Names a recording to the launcher. It does nothing if there is no journal, or if the launcher has
 * ended and removed it. */
void sl_journal_add(const char *journal, uint64_t run, const char *recording);

/* Tells the launcher of a process that makes no recording, and has said why on stderr. */
void sl_journal_decline(const char *journal);

#endif
