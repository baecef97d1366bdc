/* The fragmentation view's own fields in the JSON. */
#ifndef SL_REPORT_JSON_HEAP_H
#define SL_REPORT_JSON_HEAP_H

#include "analysis/heap_profile.h"

struct json_object;

void sl_json_put_heap(struct json_object *root, const sl_heap_profile *heap);

#endif
