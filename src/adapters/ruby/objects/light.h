/* --alloc light: chooses the GC cycles in which objects are watched. Any allocation hook slows
 * every object, so in the others there is none. A timer would be biased against long C calls, in
 * which it can't switch; a choice that is made anew after each GC is not. */
#ifndef SL_RUBY_OBJECTS_LIGHT_H
#define SL_RUBY_OBJECTS_LIGHT_H

#include <stdbool.h>

/* Outside any hook, around a recording and those of its forks. */
void sl_light_prepare(void);
void sl_light_release(void);

/* Within the session. `sl_hooking_follow_light` must come after a turn. */
void sl_light_start(void);
void sl_light_turn(void);
void sl_light_stop(void);

/* Whether the allocation hook can be off now. */
bool sl_light_is_resting(void);

#endif
