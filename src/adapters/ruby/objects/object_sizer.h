/* Sizes live objects, which no hook may do, from the recording's job. Within the session. */
#ifndef SL_RUBY_OBJECTS_OBJECT_SIZER_H
#define SL_RUBY_OBJECTS_OBJECT_SIZER_H

#include <stdbool.h>

#include "adapters/ruby/core/jobs.h"
#include "adapters/ruby/vm/ruby_api.h"
#include "base/compiler.h"

enum {
    SL_BIG_OBJECT_BYTES = 256 * 1024,
};

/* The sizer's step in the lifecycle. */
void sl_sizer_open(void);

/* Has a collection's survivors sized at the next safe point. For inside the GC. */
void sl_sizer_after_collection(void);

/* Sizes what is due, within a budget of time. Returns whether that included survivors. */
bool sl_sizer_measure_what_is_due(void);

/* Sizes every live object, after the last collection. Within the session. */
void sl_sizer_measure_all(bool is_alone);

/* While this is positive, each new object is sized at once. */
extern int sl_sizer_eager_objects;

/* Has the next few objects sized at once. */
void sl_sizer_be_eager(void);

/* Has big objects sized early, since a process that allocates them may be killed before its next
 * collection. `object` is the one before the newest, whose length is set by now, or 0. */
static inline void sl_sizer_notice(VALUE object)
{
    bool is_big = (RB_TYPE_P(object, T_STRING) && RSTRING_LEN(object) >= SL_BIG_OBJECT_BYTES) ||
                  (RB_TYPE_P(object, T_ARRAY) &&
                   (size_t)RARRAY_LEN(object) >= SL_BIG_OBJECT_BYTES / sizeof(VALUE));
    if (SL_UNLIKELY(is_big))
        sl_sizer_be_eager();
    if (SL_UNLIKELY(sl_sizer_eager_objects > 0)) {
        sl_sizer_eager_objects--;
        sl_job_request(SL_JOB_RECORDING);
    }
}

#endif
