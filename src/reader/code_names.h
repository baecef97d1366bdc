/* Corrects what a recording says of generated code, so that old recordings gain too. */
#ifndef SL_READER_CODE_NAMES_H
#define SL_READER_CODE_NAMES_H

#include "reader/recording.h"

/* Names each compiled template after its file, and gives each gem's binstub to that gem. Call it
 * once all records are read. */
void sl_code_names_correct(sl_recording *recording);

#endif
