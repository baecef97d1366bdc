/* Ends a recording that is still running when the process exits. */
#ifndef SL_RUBY_API_SHUTDOWN_H
#define SL_RUBY_API_SHUTDOWN_H

/* Call it before each start. */
void sl_shutdown_arm(void);

/* Only the part that ends control, for a process that may never record. */
void sl_shutdown_watch(void);

#endif
