/* Times objects and their bytes between collections. Ten times a second the poller's thread writes
 * a checkpoint, and asks for the job that sizes objects. That wakes no thread. */
#ifndef SL_RUBY_OBJECTS_CHECKPOINTS_H
#define SL_RUBY_OBJECTS_CHECKPOINTS_H

/* The checkpoints' steps in the lifecycle. */
void sl_checkpoints_attach(void);
void sl_checkpoints_open(void);
void sl_checkpoints_close(void);

#endif
