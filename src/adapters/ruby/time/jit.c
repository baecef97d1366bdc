#include "adapters/ruby/time/jit.h"

#include "adapters/ruby/core/session.h"
#include "adapters/ruby/vm/own_objects.h"
#include "base/os.h"

/* What RubyVM::YJIT.runtime_stats calls. A job must call no method, which could swallow an
 * exception from another thread. It gives nil while YJIT is off. */
__attribute__((weak)) VALUE rb_yjit_get_stats(void *context, VALUE self, VALUE argument);

enum {
    /* Until 3.4 it gives all of them, in a new hash. */
    TAKES_A_KEY = RUBY_API_VERSION_CODE >= 30400,
    POLL_PERIOD_NS = TAKES_A_KEY ? 250000000 : 1000000000,
};

typedef struct {
    uint64_t methods;
    uint64_t duration_ns;
    uint64_t data_bytes;
} totals;

static VALUE methods_key, duration_key, data_key;
static totals noted;
static uint64_t polled_ns;

static uint64_t statistic(VALUE all, VALUE key)
{
    VALUE value = TAKES_A_KEY ? rb_yjit_get_stats(NULL, Qnil, key) : rb_hash_lookup(all, key);
    return FIXNUM_P(value) ? FIX2ULONG(value) : 0;
}

static VALUE read_into(VALUE address)
{
    VALUE all = TAKES_A_KEY ? Qtrue : rb_yjit_get_stats(NULL, Qnil, Qfalse);
    if (RTEST(all))
        *(totals *)address = (totals){statistic(all, methods_key), statistic(all, duration_key),
                                      statistic(all, data_key)};
    return Qnil;
}

static totals read_totals(void)
{
    totals now = {0};
    if (RUBY_API_VERSION_CODE >= 30300 && rb_yjit_get_stats)
        sl_own_objects_make(read_into, (VALUE)&now);
    return now;
}

void sl_jit_prepare(void)
{
    methods_key = ID2SYM(rb_intern("compiled_iseq_count"));
    duration_key = ID2SYM(rb_intern("compile_time_ns"));
    data_key = ID2SYM(rb_intern("yjit_alloc_size"));
    noted = read_totals();
    polled_ns = sl_os_monotonic_ns();
}

uint64_t sl_jit_data_bytes(void)
{
    return read_totals().data_bytes;
}

/* The program can reset the statistics. */
static uint64_t gain(uint64_t now, uint64_t before)
{
    return now >= before ? now - before : now;
}

void sl_jit_poll(void)
{
    totals now = read_totals();
    polled_ns = sl_os_monotonic_ns();
    uint64_t methods = gain(now.methods, noted.methods);
    uint64_t duration_ns = gain(now.duration_ns, noted.duration_ns);
    if ((methods || duration_ns) && sl_session_enter()) {
        sl_recorder_note_compilation(sl_session.recorder, 0, methods, duration_ns);
        sl_session_leave();
    }
    noted = now;
}

void sl_jit_poll_if_due(void)
{
    if (sl_os_monotonic_ns() - polled_ns >= POLL_PERIOD_NS)
        sl_jit_poll();
}
