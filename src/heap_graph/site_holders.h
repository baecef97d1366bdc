/* What holds the objects of some origins, or of each site, in recordings' last snapshots. */
#ifndef SL_HEAP_GRAPH_SITE_HOLDERS_H
#define SL_HEAP_GRAPH_SITE_HOLDERS_H

#include "heap_graph/main_holder.h"
#include "reader/recording.h"

typedef struct {
    sl_string_set sites;
    sl_vector holders; /* sl_site_holder, for the sites from id 1: of the process that holds most */
    char *file;        /* the first with a snapshot, or NULL */
} sl_site_holders;

/* Finds the main holder of the objects of the chosen origins, given a flag for each of the
 * recording's. Its path is NULL if the last snapshot has none of them, or there is no snapshot. It
 * reads the whole snapshot. Free it with `sl_site_holder_free`. */
sl_site_holder sl_holder_of_origins(const sl_recording *recording, const bool *is_chosen);

sl_site_holders sl_site_holders_new(void);
void sl_site_holders_free(sl_site_holders *holders);

/* Adds the sites of a recording's last snapshot, if it has one. */
void sl_site_holders_add(sl_site_holders *holders, const sl_recording *recording, const char *file,
                         bool to_app);

/* What holds a site's objects, or NULL if no snapshot has one of them. */
const sl_site_holder *sl_site_holders_find(const sl_site_holders *holders, const char *site);

#endif
