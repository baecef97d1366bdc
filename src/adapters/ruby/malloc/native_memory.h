/* The malloc sampler's steps in a recording's life. */
#ifndef SL_RUBY_MALLOC_NATIVE_MEMORY_H
#define SL_RUBY_MALLOC_NATIVE_MEMORY_H

void sl_native_memory_attach(void);
void sl_native_memory_open(void);
void sl_native_memory_close(void);
void sl_native_memory_detach(void);

/* Does what is due at the recording's job, outside the session. */
void sl_native_memory_poll(void);

#endif
