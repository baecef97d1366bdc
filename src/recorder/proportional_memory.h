/* The process's private, shared and proportional memory over time. Its functions need the
 * recorder's lock. */
#ifndef SL_RECORDER_PROPORTIONAL_MEMORY_H
#define SL_RECORDER_PROPORTIONAL_MEMORY_H

#include "recorder/state.h"

/* Opens the kernel's file, and writes the container's limit. */
void sl_proportional_memory_open(sl_recorder *recorder);

/* In a process that has forked or was forked, takes a reading if one is due, and writes it if it
 * has changed noticeably. */
void sl_proportional_memory_poll(sl_recorder *recorder);

/* Writes the last reading again, for a new piece. */
void sl_proportional_memory_repeat(sl_recorder *recorder);

/* Takes a last reading and writes it. Later calls do nothing. */
void sl_proportional_memory_finish(sl_recorder *recorder);

#endif
