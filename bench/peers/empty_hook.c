/* The floor for Ruby: what the VM itself charges for having an allocation hook. */
#include <ruby.h>
#include <ruby/debug.h>

void Init_empty_hook(void);

static void ignore(VALUE unused, rb_trace_arg_t *event)
{
    (void)unused, (void)event;
}

void Init_empty_hook(void)
{
    rb_add_event_hook2((rb_event_hook_func_t)(void (*)(void))ignore, RUBY_INTERNAL_EVENT_NEWOBJ,
                       Qnil, RUBY_EVENT_HOOK_FLAG_SAFE | RUBY_EVENT_HOOK_FLAG_RAW_ARG);
}
