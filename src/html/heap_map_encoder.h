/* One recording's heap map as the page stores it, which viewer/film.js plays. */
#ifndef SL_HTML_HEAP_MAP_ENCODER_H
#define SL_HTML_HEAP_MAP_ENCODER_H

#include "base/string_set.h"
#include "reader/recording.h"

typedef struct {
    size_t recorded; /* frames */
    size_t kept;
    bool is_damaged;
} sl_heap_map_encoding;

/* Appends at most `budget` bytes to a vector of char, by leaving out whole collections. */
sl_heap_map_encoding sl_heap_map_encode(sl_vector *html, sl_string_set *texts,
                                        const sl_recording *recording, uint32_t process,
                                        size_t budget);

#endif
