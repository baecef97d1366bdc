/* Takes a label such as "endpoint=users#show, plan=free" apart, for a format with keys. */
#ifndef SL_EXPORT_LABEL_PAIRS_H
#define SL_EXPORT_LABEL_PAIRS_H

#include "base/vector.h"

enum {
    SL_LABEL_PAIRS_MAX = 8,
    SL_LABEL_VALUE_MAX = 2048, /* bytes; what Pyroscope takes */
};

/* The size of the key that a text begins with: its letters, digits and underscores. */
size_t sl_label_key_size(const char *text);

/* Returns strings, a key and its value in turn, which the caller frees with `sl_free_texts`. Text
 * of any other form, such as "(other labels)", is the value of the key "label". A key gets "label_"
 * before it if it starts with a digit or "__", or is among the `taken` ones, which end with NULL.
 */
sl_vector sl_label_pairs(const char *label, const char *const *taken);

#endif
