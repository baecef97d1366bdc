/* Slotlight's C API: it turns any runtime's allocations, collections and time into a .slot file,
 * and fires the static probes. docs/c-api.md is the guide.
 *
 * Threads. Every function may be called from any thread and inside a GC, but not from a signal
 * handler. A lane belongs to one thread at a time, and counting on it takes no lock. Nor does a
 * probe. The rest take the recorder's lock, and hold it while they run a callback. A callback may
 * name things and visit objects, but not collect, measure, survey, write a checkpoint or close.
 *
 * Failure. No function aborts. When the disk or memory runs out, the recorder says so once on
 * stderr and in the recording. From then on it does nothing: calls return SL_STOPPED, or the id 0.
 * A forked child finds its parent's recorder stopped, and may open its own.
 *
 * Misuse. A NULL handle or argument, an id that the recorder never gave, a value out of range or a
 * call out of order returns SL_MISUSE, or the id 0. The first is named on stderr and in the
 * recording, which goes on. A closed handle gets SL_MISUSE too, until a later recording is given
 * it.
 *
 * Ownership. Text and structs are copied. Objects are opaque numbers that only the adapter's
 * callbacks read.
 *
 * Growth. Later releases add functions, enum values and last members of `sl_recorder_options`. They
 * change nothing else: every other struct keeps its size and layout. */
#ifndef SLOTLIGHT_SLOTLIGHT_H
#define SLOTLIGHT_SLOTLIGHT_H

#include "loads.h"
#include "native.h"
#include "pages.h"
#include "probes.h"
#include "recorder.h"
#include "requests.h"
#include "samples.h"
#include "sharing.h"
#include "snapshots.h"
#include "timeline.h"

#endif
