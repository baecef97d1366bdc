/* Notes which file each require or load is working on, and how long it takes.
 *
 * Each call marks its own frame with a stack that has the name asked for, and every later
 * capture inherits that at no cost. The file is named when the call returns. */
#ifndef SL_RUBY_STACKS_LOADS_H
#define SL_RUBY_STACKS_LOADS_H

/* The steps of a recording's life; see api/lifecycle.c. */
void sl_loads_attach(void);
void sl_loads_open(void);
void sl_loads_detach(void);

#endif
