/* Compares a folder with its receipts. */
#ifndef SL_PUSH_RECONCILE_H
#define SL_PUSH_RECONCILE_H

#include "push/source_folder.h"

/* Scans the folder, gives each new piece that is wanted a receipt, and says once which pieces went
 * before they were sent. */
bool sl_reconcile(sl_source_folder *folder);

#endif
