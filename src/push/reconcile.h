/* Compares a folder with its receipts. */
#ifndef SL_PUSH_RECONCILE_H
#define SL_PUSH_RECONCILE_H

#include "push/outbox.h"

/* Scans the folder, gives each new piece that is wanted a receipt, and says once which pieces went
 * before they were sent. Returns false after one line, if the folder or the receipts fail. */
bool sl_take_stock(sl_outbox *outbox);

#endif
