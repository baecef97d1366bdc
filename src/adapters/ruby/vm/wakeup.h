/* Gets a job run in a process whose threads all sleep, by rousing the main thread as Ruby itself
 * does for a signal. It looks for jobs, and sleeps on for the time that is left. */
#ifndef SL_RUBY_VM_WAKEUP_H
#define SL_RUBY_VM_WAKEUP_H

#include <stdbool.h>

/* After `sl_vm_threads_prepare`. It can raise and switch threads. If its self-test fails, nothing
 * is ever roused. */
void sl_vm_waking_prepare(void);

/* With the GVL, in a forked child, whose main thread is the one that forked. */
void sl_vm_waking_note_main(void);

/* Without the GVL, until the VM ends. It leaves alone a call that might not go on afterwards. */
void sl_vm_wake_main(void);

/* With the GVL. Until it is put back, the calling thread yields to no other, and another's `raise`
 * waits. So a job can call methods. Returns what to put back. */
unsigned sl_vm_interrupts_hold(void);
void sl_vm_interrupts_put_back(unsigned mask);

#endif
