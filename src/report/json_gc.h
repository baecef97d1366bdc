/* The GC view's own fields in the JSON. */
#ifndef SL_REPORT_JSON_GC_H
#define SL_REPORT_JSON_GC_H

#include "analysis/gc_profile.h"
#include "analysis/nursery_profile.h"

struct json_object;

void sl_json_put_gc(struct json_object *root, const sl_gc_profile *gc);
void sl_json_put_nursery(struct json_object *root, const sl_nursery_profile *nursery);

#endif
