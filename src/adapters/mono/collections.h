/* Follows SGen's pauses. While the world is stopped it only traces objects and takes notes; the
 * recording gets them once the program runs again. */
#ifndef SL_ADAPTERS_MONO_COLLECTIONS_H
#define SL_ADAPTERS_MONO_COLLECTIONS_H

#include "adapters/mono/session.h"

extern atomic_bool sl_mono_collections_have_stopped_world;

void sl_mono_collections_start(void);

/* Sets the callbacks that the recording needs, if there is one, and those that a snapshot does. */
void sl_mono_collections_listen(bool for_snapshot);

/* The calling thread's next pause frees this domain's objects, with no collection. */
void sl_mono_collections_expect_unload(MonoDomain *domain);

/* The calling thread is shutting Mono down, which starts with a full collection. Static fields
 * still hold their objects then, so it serves as the recording's closing one. */
void sl_mono_collections_expect_closing(void);
bool sl_mono_collections_have_closed(void);

#endif
