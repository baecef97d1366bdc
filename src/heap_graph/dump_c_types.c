#include "heap_graph/dump_c_types.h"

#include "base/characters.h"
#include "config/ruby_names.h"
#include "util/containers.h"

/* Those of Ruby's own types that hold objects, up to the first slash of their names. One that is
 * missing here only adds a word to paths. */
static const char *const core_types[] = {
    "proc",
    "VM",
    "T_IMEMO",
    "frame_info",
    "backtrace",
    "method",
    "binding",
    "time",
    "set",
    "encoding",
    "fiber",
    "continuation",
    "ractor",
    "mutex",
    "queue",
    "sized_queue",
    "condvar",
    "thread_shield",
    "Thread::Queue",
    "Thread::SizedQueue",
    "Thread::ConditionVariable",
    "enumerator",
    "yielder",
    "generator",
    "producer",
    "proc_entry",
    "chain",
    "product",
    "arithmetic_sequence",
    "weakmap",
    "weakkeymap",
    "autoload",
    "autoload_i",
    "autoload_const",
    "autoload_data",
    "autoload_table",
    "marshal_compat_table",
    "load_arg",
    "dump_arg",
    "ARGF",
    "AST",
    "dir",
    "exec_arg",
    "ibf_loader",
    "pinned_list",
    "parser",
    "name_err_mesg",
    "random",
    "tracepoint",
    "IO::Buffer",
    "yjit_root",
};

static bool is_core(sl_span name)
{
    const char *slash = memchr(name.at, '/', name.size);
    name.size = slash ? (size_t)(slash - name.at) : name.size;
    for (size_t i = 0; i < SL_COUNT_OF(core_types); i++) {
        if (sl_span_is(name, core_types[i]))
            return true;
    }
    return false;
}

uint32_t sl_dump_c_type(sl_graph *graph, const sl_dump_line *line)
{
    if (!sl_span_is(line->type, "DATA") || !line->kind.at || is_core(line->kind))
        return 0;
    char *name = sl_span_text(line->kind);
    char *text = sl_format(SL_RUBY_C_TYPE_FORMAT, SL_AT_MOST(SL_RUBY_C_TYPE_NAME_MAX, name));
    free(name);
    return sl_graph_keep_text(graph, text);
}
