/* What each request of `slotlight ctl` means, and what it needs of an adapter. */
#ifndef SL_ADAPTERS_COMMON_CONTROL_ACTIONS_H
#define SL_ADAPTERS_COMMON_CONTROL_ACTIONS_H

#include "config/control_message.h"
#include "config/settings.h"

typedef struct {
    bool is_recording;
    sl_alloc_mode alloc;
    sl_time_mode time;
    char runtime[64];
    char file[PATH_MAX]; /* of the recording, or of the last one, or empty */
} sl_control_status;

/* An adapter's part in `ctl`. An action returns whether it was done, and puts its recording's name
 * in `file`. What it says with `sl_say` goes to the caller, and not to the program's stderr. */
typedef struct {
    /* Fills in the status, on the listener or, with `is_serving`, in `sl_control_serve`. Returns
     * false if the listener can't tell. */
    bool (*read_status)(sl_control_status *status, bool is_serving);

    /* Has some thread call `sl_control_serve`. The dispatcher repeats it until one has. */
    void (*dispatch)(void);
    const char *why_late; /* the answer when none does in time */

    /* Loads the settings that the process was given, which a request's options then change. */
    bool (*configure)(sl_settings *settings);

    bool (*start)(sl_settings *settings, char file[PATH_MAX]);
    bool (*stop)(char file[PATH_MAX]);
    /* Takes a snapshot, into the recording if there is one, unless `settings->has_output`. */
    bool (*snapshot)(sl_settings *settings, char file[PATH_MAX]);
} sl_control_host;

/* Answers a request for the status. Returns false if the host's `read_status` does. */
bool sl_control_describe(const sl_control_host *host, bool is_serving, sl_control_packet *answer);

/* Carries out a request, and writes its answer. Call it on one thread at a time. */
void sl_control_act(const sl_control_host *host, const sl_control_message *request,
                    sl_control_packet *answer);

/* Stops the leased recording, and says nothing. Call it on one thread at a time. */
void sl_control_end_lease(const sl_control_host *host);

#endif
