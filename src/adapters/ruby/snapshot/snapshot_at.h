/* Ruby's side of `--snapshot-at`: a job takes the snapshot at the next safe point, under whatever
 * the program is running. */
#ifndef SL_RUBY_SNAPSHOT_SNAPSHOT_AT_H
#define SL_RUBY_SNAPSHOT_SNAPSHOT_AT_H

/* The steps in the lifecycle. */
void sl_snapshot_at_attach(void);
void sl_snapshot_at_open(void);
void sl_snapshot_at_close(void);

#endif
