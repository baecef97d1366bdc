/* Sets the variables that make the runtimes under a command load their adapters. */
#ifndef SL_CLI_LOADING_H
#define SL_CLI_LOADING_H

/* Each returns NULL, or why that runtime can't be recorded. */
const char *sl_loading_arrange_ruby(void);
const char *sl_loading_arrange_mono(void);

#endif
