/* --alloc light: chooses the GC cycles in which objects are watched. Any allocation hook slows
 * every object, so in the others there is none. A timer would be biased against long C calls, in
 * which it can't switch; a choice that is made anew after each GC is not. */
#ifndef SL_RUBY_OBJECTS_LIGHT_H
#define SL_RUBY_OBJECTS_LIGHT_H

#include <stdbool.h>

/* Light mode's steps in the lifecycle. In other modes they do nothing. */
void sl_light_attach(void);
void sl_light_open(void);
void sl_light_close(void);

/* Chooses for the next cycle if a GC has started, and returns whether it did. Within the session.
 */
bool sl_light_turn(void);

/* Whether the allocation hook can be off now. */
bool sl_light_is_unwatched(void);

#endif
