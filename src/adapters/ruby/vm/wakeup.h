/* Gets a job run in a process whose threads all sleep, by waking the main thread as Ruby itself
 * does for a signal. It looks for jobs, and sleeps on for the time that is left. */
#ifndef SL_RUBY_VM_WAKEUP_H
#define SL_RUBY_VM_WAKEUP_H

#include <stdbool.h>

/* Runs the self-test, after `sl_vm_threads_prepare`. It can raise and switch threads. If the test
 * fails, nothing is ever woken. */
void sl_vm_wakeup_prepare(void);

/* Notes the main thread anew, with the GVL, in a forked child. */
void sl_vm_wakeup_note_main(void);

/* Wakes the main thread, unless it is in a call that might not go on afterwards. Call it without
 * the GVL, until the VM ends. */
void sl_vm_wake_main(void);

/* Whether the calling thread is inside a job. Call it after `sl_vm_threads_prepare`. */
bool sl_vm_is_in_job(void);

/* Keeps the calling thread from yielding to others, and makes another's `raise` wait, so that a job
 * can call methods. Returns the mask to put back. */
unsigned sl_vm_interrupts_hold(void);

/* Ends what `sl_vm_interrupts_hold` began. */
void sl_vm_interrupts_put_back(unsigned mask);

#endif
