#include "html/summary_json.h"

#if SL_HAVE_JSON_C

#include "report/json.h"
#include "report/json_fields.h"
#include "report/json_gc.h"

static void add_to_processes(json_object *processes, const sl_profile *profile)
{
    for (size_t i = 0; i < profile->processes.count; i++) {
        const sl_process *process = sl_profile_process(profile, i);
        json_object *object = json_object_array_get_idx(processes, i);
        put_count(object, "offset_ns", (double)sl_profile_offset_ns(profile, process));
        put_count(object, "start_unix_ns", (double)process->start_unix_ns);
        put_count(object, "time_mode", process->time_mode);
        put(object, "replaced", json_object_new_boolean(process->is_replaced));
    }
}

void sl_page_pack_facts(sl_page *page)
{
    const sl_profile *profile = &page->summary.profile;
    json_object *root = sl_json_of_report(&page->summary);
    sl_json_put_gc(root, &profile->gc);
    add_to_processes(json_object_object_get(root, "processes"), profile);
    for (size_t i = 0; i < page->warnings.count; i++)
        append(json_object_object_get(root, "warnings"),
               json_object_new_string(*(char **)sl_vector_at(&page->warnings, i)));
    json_object *joined = put(root, "joined", json_object_new_object());
    put_count(joined, "flow", page->ledger.joined[SL_SHEET_FLOW]);
    put_count(joined, "gc", page->ledger.joined[SL_SHEET_GC]);
    put_count(joined, "time", page->ledger.joined[SL_SHEET_TIME]);
    json_object *texts = put(root, "texts", json_object_new_array());
    append(texts, json_object_new_string(""));
    for (uint32_t id = 1; id <= sl_string_set_count(&page->labels.texts); id++)
        append(texts, json_object_new_string(sl_string_set_at(&page->labels.texts, id)));
    const char *text = sl_need((void *)text_of(root));
    sl_pack_bytes(&page->html, "facts", text, strlen(text));
    json_object_put(root);
}

#else

void sl_page_pack_facts(sl_page *page)
{
    (void)page;
}

#endif
