/* One recording's heap map as the page stores it, which viewer/reel.js plays. */
#ifndef SL_PAGE_REEL_H
#define SL_PAGE_REEL_H

#include "analysis/keys.h"

typedef struct {
    size_t recorded; /* frames */
    size_t kept;
    bool is_damaged;
} sl_reel;

/* Appends at most `budget` bytes to a vector of char, by leaving out whole collections. */
sl_reel sl_reel_pack(sl_vector *html, sl_labels *labels, const sl_recording *recording,
                     uint32_t process, size_t budget);

#endif
