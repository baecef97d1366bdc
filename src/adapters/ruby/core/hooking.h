/* Keeps the recording's hooks on for as long as that is safe, and no longer. */
#ifndef SL_RUBY_CORE_HOOKING_H
#define SL_RUBY_CORE_HOOKING_H

#include <stdbool.h>

void sl_hooking_add(void);
void sl_hooking_remove(void);

/* Puts the hooks back if Ruby dropped them or they stepped aside, and removes them if recording has
 * failed. Call it outside the session and outside any hook. */
void sl_hooking_tend(void);

/* Takes the allocation hook off or puts it on, after a turn of light mode. Call it as that one. */
void sl_hooking_follow_light(void);

/* Only after Ruby has removed all hooks, as it does after the at_exit handlers. */
void sl_hooking_restore(void);

/* For the allocation hook: near a machine stack overflow, and on seeing a new Ractor. */
void sl_hooking_step_aside(void);
void sl_hooking_meet_ractor(void);

/* If not, the first one ends the recording. */
bool sl_hooking_can_bear_ractors(void);

bool sl_hooking_has_stepped_aside(void);

#endif
