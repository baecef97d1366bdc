/* Lets Slotlight's threads share malloc's main arena. They call Mono, which calls malloc, and glibc
 * would reserve 64 MB of address space for each, enough to kill a program under `ulimit -v`. glibc
 * shares arenas too, but only a setting for the whole process asks for that. With any other malloc,
 * these functions change nothing. */
#ifndef SL_ADAPTERS_MONO_MALLOC_ARENA_H
#define SL_ADAPTERS_MONO_MALLOC_ARENA_H

/* Finds the arena and counts more users of it in advance. Call it once, as the module loads. */
void sl_malloc_arena_reserve(void);

/* Makes the calling thread one of those users. Call it before the thread's first malloc. */
void sl_malloc_arena_join(void);

#endif
