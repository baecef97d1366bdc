/* What each request of `slotlight ctl` means, whatever the runtime. */
#ifndef SL_ADAPTERS_COMMON_CONTROL_ACTIONS_H
#define SL_ADAPTERS_COMMON_CONTROL_ACTIONS_H

#include "adapters/common/control.h"

/* Answers a request for the status. Returns false if the host's `read_status` does. */
bool sl_control_describe(const sl_control_host *host, bool is_serving, sl_control_packet *answer);

/* On one thread at a time. */
void sl_control_act(const sl_control_host *host, const sl_control_message *request,
                    sl_control_packet *answer);

#endif
