/* Owns Mono's GC callbacks. While the world is stopped it only traces objects and takes notes, and
 * the recording gets them once the program runs again. Call these outside the GC's lock. */
#ifndef SL_ADAPTERS_MONO_COLLECTIONS_H
#define SL_ADAPTERS_MONO_COLLECTIONS_H

#include "adapters/mono/session.h"

void sl_mono_collections_start(void);

/* Records no pause that begins from now on. Call it on the thread that ran the closing GC. */
void sl_mono_collections_stop(void);

/* Sets the callbacks that the recording needs, if there is one, and those that a snapshot does. */
void sl_mono_collections_listen(bool for_snapshot);

/* Notes that the calling thread's next pause frees this domain's objects, with no collection. */
void sl_mono_collections_expect_unload(MonoDomain *domain);

/* Makes the calling thread's next full collection the recording's closing one. Mono starts its
 * shutdown with one, while static fields still hold their objects. */
void sl_mono_collections_expect_closing(void);
bool sl_mono_collections_have_closed(void);

#endif
