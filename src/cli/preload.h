/* Sets the variables that make the runtimes under a command load their adapters. */
#ifndef SL_CLI_PRELOAD_H
#define SL_CLI_PRELOAD_H

/* Sets RUBYOPT. Returns NULL, or what keeps Ruby from being recorded. That is no failure, and is
 * said only if nothing was recorded. */
const char *sl_preload_ruby(void);

/* Sets Mono's options and library path. Returns NULL, or what keeps Mono from being recorded. */
const char *sl_preload_mono(void);

#endif
