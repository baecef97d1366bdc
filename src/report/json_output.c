#include "report/json_output.h"

#include "base/message.h"

#if SL_HAVE_JSON_C

#include "report/json_fields.h"

enum {
    SCHEMA = 1,
};

json_object *sl_json_begin(const char *view)
{
    json_object *root = sl_need(json_object_new_object());
    put_count(root, "schema", SCHEMA);
    put_text(root, "view", view);
    return root;
}

bool sl_json_end(json_object *root, FILE *out)
{
    const char *text = text_of(root);
    if (text)
        fprintf(out, "%s\n", text);
    else
        sl_say("the report is too big for JSON; give --top");
    json_object_put(root);
    return text != NULL;
}

#else

bool sl_json_end(struct json_object *root, FILE *out)
{
    (void)root, (void)out;
    sl_say("--json needs json-c: apt-get install libjson-c-dev, then install Slotlight again");
    return false;
}

#endif
