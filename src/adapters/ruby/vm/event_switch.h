/* The private word in which Ruby keeps the events that any hook wants. With the allocation event
 * switched off there, Ruby enters no allocation hook at all. Unlike removing a hook, that needs no
 * other Ractor to stop. Call these with the VM's lock. */
#ifndef SL_RUBY_VM_EVENT_SWITCH_H
#define SL_RUBY_VM_EVENT_SWITCH_H

#include <stdbool.h>

/* Finds the word by a self-test. Call it outside any hook, with the other Ractors stopped. */
void sl_vm_object_event_find_switch(void);

/* Switches the event off, from inside its hook. Returns false if the word was not found. */
bool sl_vm_object_event_switch_off(void);

/* Undoes `sl_vm_object_event_switch_off`, if that was called. */
void sl_vm_object_event_switch_on(void);

#endif
