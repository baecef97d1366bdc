/* Decides, without touching a process, whether Slotlight can be loaded into it. */
#ifndef SL_REMOTE_TARGET_H
#define SL_REMOTE_TARGET_H

#include "remote/address_space.h"

#define SL_EXTENSION_NAME "slotlight.so"

typedef struct {
    int pid;
    sl_address_space space;
    const sl_remote_image *ruby; /* libruby, or a program that has it built in */
    const sl_remote_image *libc;
    char version[16];
    char *extension; /* the path of ours for that Ruby */

    /* Addresses in the process. */
    uintptr_t register_job;   /* rb_postponed_job_register_one */
    uintptr_t load_extension; /* dln_load */
    uintptr_t program_name;   /* rb_argv0, which is 0 until the VM is set up */
    uintptr_t sigreturn;      /* the code that a signal's handler returns to */
} sl_target;

/* Refuses in one line, with the remedy. Close the target in either case. */
bool sl_target_open(sl_target *target, int pid);
void sl_target_close(sl_target *target);

/* Whether a process runs Ruby of any kind, or Mono. It says nothing. */
bool sl_target_has_runtime(int pid);

/* Spells pids as "12, 13 and 14". The caller frees the text. */
char *sl_list_pids(const sl_vector *pids);

#endif
