/* What the page shows of each recording's last snapshot. */
#ifndef SL_HTML_HOLDERS_H
#define SL_HTML_HOLDERS_H

#include "html/packing.h"
#include "reader/recording.h"

typedef struct {
    sl_grid heaps;
    sl_grid branches;
    sl_grid classes;
    sl_grid paths;
} sl_page_holders;

sl_page_holders sl_page_holders_new(void);
void sl_page_holders_free(sl_page_holders *holders);

/* Adds nothing for a recording with no snapshot. `warnings` takes sentences (char *). */
void sl_page_holders_add(sl_page_holders *holders, sl_string_set *texts,
                         const sl_recording *recording, uint32_t process, sl_vector *warnings);

void sl_page_holders_pack(const sl_page_holders *holders, sl_vector *html);

#endif
