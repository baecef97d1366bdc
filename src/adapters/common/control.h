/* A process's side of `slotlight ctl`: two native threads that sleep until a request comes.
 *
 * The listener has a table of descriptors of its own. So the program can't see its socket, close
 * it, or pass it on by fork or exec, and it goes when the process does. For the same reason that
 * thread may not call a runtime or a recorder. The dispatcher shares the program's descriptors, and
 * carries each request to a thread that can act on it. */
#ifndef SL_ADAPTERS_COMMON_CONTROL_H
#define SL_ADAPTERS_COMMON_CONTROL_H

#include "config/control_message.h"
#include "config/settings.h"

typedef struct {
    bool is_recording;
    sl_alloc_mode alloc;
    sl_time_mode time;
    char runtime[64];
    char file[PATH_MAX]; /* of the recording, or of the last one, or empty */
} sl_control_status;

/* An action returns whether it was done. What it says with `sl_say` goes to the caller, and not to
 * the program's stderr. It puts the name of its recording in `file`. */
typedef struct {
    /* On the listener, or in `sl_control_serve`. Returns false if only the latter can tell. */
    bool (*read_status)(sl_control_status *status, bool is_serving);

    /* On the dispatcher, again and again until `sl_control_serve` has taken the request. */
    void (*dispatch)(void);
    const char *why_late; /* what keeps a request from being taken */

    /* The settings that the process was given, which a request's options then change. */
    bool (*configure)(sl_settings *settings);

    bool (*start)(sl_settings *settings, char file[PATH_MAX]);
    bool (*stop)(char file[PATH_MAX]);
    /* Into the recording if there is one, unless `settings->has_output`. */
    bool (*snapshot)(sl_settings *settings, char file[PATH_MAX]);
} sl_control_host;

/* Once in each process, so again in a forked child. If it can't, `ctl` finds no listener. */
void sl_control_listen(const sl_control_host *host);

/* Closes the socket and ends both threads, until the next `sl_control_listen`. If the process has
 * no descriptor to spare for that, they stay and refuse every request. */
void sl_control_switch_off(void);

/* Acts on the request that waits, if one does and its caller has not given up. */
void sl_control_serve(void);

#endif
