/* Tells the time sampler of threads that begin and end, and from 3.2 of those that take, give up
 * or wait for the GVL. Call these in the main Ractor, outside any hook. */
#ifndef SL_RUBY_TIME_THREAD_EVENTS_H
#define SL_RUBY_TIME_THREAD_EVENTS_H

/* The steps in the lifecycle that add and remove its hooks. */
void sl_thread_events_attach(void);
void sl_thread_events_detach(void);

#endif
