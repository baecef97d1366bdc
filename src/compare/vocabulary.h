/* The names that recordings have, so that a limit on a misspelt one does not pass. */
#ifndef SL_COMPARE_VOCABULARY_H
#define SL_COMPARE_VOCABULARY_H

#include "compare/budget.h"
#include "reader/recording.h"

/* The classes, methods and labels of the recordings so far. A label's pairs are also in it singly.
 */
typedef struct {
    sl_string_set names[SL_SCOPE_COUNT];
} sl_vocabulary;

sl_vocabulary sl_vocabulary_new(void);
void sl_vocabulary_add(sl_vocabulary *known, const sl_recording *recording);
void sl_vocabulary_free(sl_vocabulary *known);

bool sl_vocabulary_has(const sl_vocabulary *known, sl_scope scope, const char *name);

/* What a misspelt name may have meant, or NULL. */
const char *sl_vocabulary_nearest(const sl_vocabulary *known, sl_scope scope, const char *name);

#endif
