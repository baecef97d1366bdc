/* Ends a recording that is still running when the process exits. Call these in the main Ractor,
 * outside any hook. */
#ifndef SL_RUBY_API_SHUTDOWN_H
#define SL_RUBY_API_SHUTDOWN_H

/* Adds the at_exit handler and the finalizer that end a recording. Call it before each start. */
void sl_shutdown_arm(void);

/* Adds only the finalizer, which also ends control, for a process that may never record. */
void sl_shutdown_watch(void);

#endif
