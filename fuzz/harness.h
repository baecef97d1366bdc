/* What the fuzz targets share. They run whole commands, so that all that trusts a parser is fuzzed
 * with it. */
#ifndef SL_FUZZ_HARNESS_H
#define SL_FUZZ_HARNESS_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Runs a command line, such as "report INPUT --json", with the bytes in the file INPUT. */
void fuzz_command(const char *line, const uint8_t *bytes, size_t size);

#define FUZZ_REQUIRE(condition) ((condition) ? (void)0 : abort())

#endif
