/* For each site in some recordings' last snapshots, the path that holds most of its bytes. */
#ifndef SL_HEAP_GRAPH_SITE_HOLDERS_H
#define SL_HEAP_GRAPH_SITE_HOLDERS_H

#include "base/string_set.h"
#include "reader/recording.h"

typedef struct {
    char *path;
    uint64_t bytes;      /* that the path holds, in the process where those are most */
    uint64_t site_bytes; /* of the site, in that process */
} sl_site_holder;

typedef struct {
    sl_string_set sites;
    sl_vector holders; /* sl_site_holder, for the sites from id 1 */
    char *file;        /* the first with a snapshot, or NULL */
} sl_site_holders;

sl_site_holders sl_site_holders_new(void);
void sl_site_holders_free(sl_site_holders *holders);

/* Adds the sites of a recording's last snapshot, if it has one. */
void sl_site_holders_add(sl_site_holders *holders, const sl_recording *recording, const char *file,
                         bool to_app);

/* What holds a site's objects, or NULL if no snapshot has one of them. */
const sl_site_holder *sl_site_holders_find(const sl_site_holders *holders, const char *site);

#endif
