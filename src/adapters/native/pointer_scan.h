/* Searches all of the process's writable memory for pointers to the sampled blocks, to prove that
 * some are lost. It reads through the kernel, so other threads may run meanwhile. */
#ifndef SL_NATIVE_POINTER_SCAN_H
#define SL_NATIVE_POINTER_SCAN_H

/* Sets the blocks' SL_BLOCK_SCANNED and SL_BLOCK_LOST. It does nothing unless some code has left
 * many blocks with no known owner, and gives up if memory can't be read whole within a second. Call
 * it without the lock. */
void sl_pointer_scan_run(void);

#endif
