/* Appends protocol buffers to a vector of bytes. A field is
 *
 *   varint (number << 3 | 0), varint value          or
 *   varint (number << 3 | 2), varint size, bytes    for a string, a message or packed varints.
 */
#ifndef SL_EXPORT_PROTOBUF_H
#define SL_EXPORT_PROTOBUF_H

#include <stdint.h>

#include "base/vector.h"

void sl_proto_varint(sl_vector *out, uint64_t value);
void sl_proto_number(sl_vector *out, unsigned field, uint64_t value);
void sl_proto_string(sl_vector *out, unsigned field, const char *text);

/* Leaves `inner` empty, for the next one. */
void sl_proto_nest(sl_vector *out, unsigned field, sl_vector *inner);

#endif
