/* Sums what the objects of the whole heap take, recorded or not, for `--view memory`. It runs no
 * extension's code. Call it outside any hook and outside the session. */
#ifndef SL_RUBY_RESIDENT_CENSUS_H
#define SL_RUBY_RESIDENT_CENSUS_H

typedef enum {
    SL_CENSUS_FIRST,
    SL_CENSUS_IF_DUE,
    SL_CENSUS_LAST,
} sl_census_occasion;

/* Its step in the lifecycle. */
void sl_census_prepare(void);

/* Takes a census, and has a breakdown written. It does nothing while other Ractors run. */
void sl_census_take(sl_census_occasion occasion);

#endif
