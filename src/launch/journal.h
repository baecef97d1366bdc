/* The journal: a temporary file through which processes tell `slotlight run` what they did.
 *
 * Each appends one NUL-terminated entry: the path of its recording, or nothing if it has said on
 * stderr why it makes none. lib/slotlight/unavailable.rb writes the second kind too. */
#ifndef SL_LAUNCH_JOURNAL_H
#define SL_LAUNCH_JOURNAL_H

/* Does nothing if there is no journal, or if the launcher has ended and removed it. */
void sl_journal_add(const char *journal, const char *recording_or_empty);

#endif
