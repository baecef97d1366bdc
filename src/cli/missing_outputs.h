/* The outputs that this build is without, because a library was missing when it was compiled. */
#ifndef SL_CLI_MISSING_OUTPUTS_H
#define SL_CLI_MISSING_OUTPUTS_H

/* Names them in one line on stderr, with the packages to install. A whole build says nothing. */
void sl_say_missing_outputs(void);

#endif
