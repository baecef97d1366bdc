/* Ruby's public headers. The others work only after ruby.h. */
#ifndef SL_RUBY_VM_RUBY_API_H
#define SL_RUBY_VM_RUBY_API_H

#include <ruby/ruby.h>

#include <ruby/debug.h>
#include <ruby/encoding.h>
#include <ruby/ractor.h>
#include <ruby/thread.h>
#include <ruby/version.h>

#endif
