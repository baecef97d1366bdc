/* A text's digest, by FNV-1a. Unlike the hashes of tables it is kept in files' names, so it must
 * never change. */
#ifndef SL_PUSH_DIGEST_H
#define SL_PUSH_DIGEST_H

#include <stdint.h>

static inline uint64_t sl_digest(const char *text)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return hash;
}

#endif
