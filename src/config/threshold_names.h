/* What a recording says of `--snapshot-at`, on which the adapters and the summary must agree. */
#ifndef SL_CONFIG_THRESHOLD_NAMES_H
#define SL_CONFIG_THRESHOLD_NAMES_H

/* The key of the property that has the bytes in use in the container, as last seen. */
#define SL_CONTAINER_USE_PROPERTY "container use"

/* The key of the property that has the resident bytes at which the threshold's snapshot was begun.
 * It is empty once that snapshot has ended. */
#define SL_THRESHOLD_PROPERTY "snapshot at"

#endif
