#include "compare/code_index.h"

#include <ctype.h>
#include <math.h>

#include "base/folder.h"
#include "base/hash.h"

typedef struct {
    uint32_t key;
    uint32_t text;
} name_key;

typedef struct {
    name_key key;
    uint32_t meaning;
} named;

typedef struct {
    uint32_t place; /* or 0 if it has no file */
    uint64_t signature_bits;
} frame_note;

sl_code_index sl_code_index_new(sl_string_set *texts)
{
    return (sl_code_index){.texts = texts,
                           .files = SL_TABLE_OF(sl_code_file, sl_file_key),
                           .lines = SL_TABLE_OF(sl_code_line, sl_line_key),
                           .places = SL_TABLE_OF(sl_place, sl_place_key),
                           .names = SL_TABLE_OF(named, name_key),
                           .hosts = SL_VECTOR_OF(sl_line_key),
                           .frames = SL_VECTOR_OF(frame_note),
                           .weights = SL_VECTOR_OF(sl_amount),
                           .sorted = SL_VECTOR_OF(sl_place),
                           .bodies = SL_VECTOR_OF(sl_body),
                           .renames = SL_TABLE_OF(sl_rename, uint32_t)};
}

void sl_code_index_free(sl_code_index *index)
{
    sl_table_free(&index->files);
    sl_table_free(&index->lines);
    sl_table_free(&index->places);
    sl_table_free(&index->names);
    sl_table_free(&index->renames);
    sl_vector_free(&index->hosts);
    sl_vector_free(&index->frames);
    sl_vector_free(&index->weights);
    sl_vector_free(&index->sorted);
    sl_vector_free(&index->bodies);
}

/* C# compilers number lambdas, closures and iterators through their class, as in <Fill>m__1A,
 * <Fill>c__Iterator0 and <Fill>b__3_0. So a new method renumbers those after it. */
static void drop_closure_numbers(char *name)
{
    for (char *at = name; (at = strchr(at, '>')); at++) {
        if (!islower((unsigned char)at[1]) || strncmp(at + 2, "__", 2) != 0)
            continue;
        char *start = at + strlen(">m__");
        char *end = start;
        while (isalnum((unsigned char)*end) || *end == '_' || *end == '|')
            end++;
        char *number = end;
        while (number > start && strchr("0123456789ABCDEF_", number[-1]))
            number--;
        memmove(number, end, strlen(end) + 1);
    }
}

uint32_t sl_code_stable_name(sl_string_set *texts, const char *name)
{
    char *stable = sl_format("%s", name);
    drop_closure_numbers(stable);
    return sl_intern_owned_text(texts, stable);
}

uint32_t sl_code_index_method(sl_code_index *index, const char *name)
{
    uint32_t method = sl_code_stable_name(index->texts, name);
    const sl_rename *rename = sl_table_find_entry(&index->renames, &method);
    return rename ? rename->later_name : method;
}

static void remember(sl_code_index *index, sl_key key, const char *name, uint32_t meaning)
{
    named *entry = sl_entry(&index->names, &(name_key){key, sl_intern_text(index->texts, name)});
    entry->meaning = meaning;
}

uint32_t sl_code_index_find(sl_code_index *index, sl_key key, const char *name)
{
    const named *entry =
        sl_table_find_entry(&index->names, &(name_key){key, sl_intern_text(index->texts, name)});
    return entry ? entry->meaning : 0;
}

/* Ruby calls evaluated code "(eval at FILE:LINE)", and that line moves too. Returns it or 0, and
 * the file in `path`, which the caller frees. */
static int32_t find_host(const sl_source_file *file, char **path)
{
    static const char evaluated[] = "(eval at ";
    const char *colon = strrchr(file->path, ':');
    if (strncmp(file->path, evaluated, strlen(evaluated)) != 0 || !colon) {
        *path = sl_format("%s", file->kind == SL_CODE_STDLIB ? file->short_path : file->path);
        return 0;
    }
    const char *start = file->path + strlen(evaluated);
    *path = sl_need(strndup(start, (size_t)(colon - start)));
    return (int32_t)(strtol(colon + 1, NULL, 10) & INT32_MAX);
}

static const char *within_gem(const char *path, const char *gem)
{
    char *folder = sl_format("/gems/%s-", gem);
    const char *rest = path;
    for (const char *at = path; (at = strstr(at, folder)); at++)
        rest = at + strlen(folder) + strcspn(at + strlen(folder), "/");
    free(folder);
    return rest;
}

/* The number is that of the line that evaluated the file, or 0. */
static sl_line_key add_file(sl_code_index *index, const sl_source_file *file)
{
    char *path = NULL;
    sl_line_key host = {.number = find_host(file, &path)};
    bool is_packaged = file->kind == SL_CODE_PACKAGE;
    sl_file_key key = {
        sl_intern_text(index->texts, is_packaged ? within_gem(path, file->package) : path),
        is_packaged ? sl_intern_text(index->texts, file->package) : 0};
    host.file = sl_intern(&index->files, &key);
    sl_code_file_at(index, host.file)->base_name = sl_intern_text(index->texts, sl_path_name(path));
    remember(index, SL_KEY_FILE, file->path, host.file);
    free(path);
    return host;
}

static uint64_t signature_bits_of(const sl_code_index *index, uint32_t text)
{
    const char *name = sl_string_set_at(index->texts, text);
    uint64_t hash = sl_hash_bytes(name, strlen(name));
    return UINT64_C(1) << (hash >> 58) | UINT64_C(1) << (hash >> 52 & 63);
}

static sl_line_key host_of(sl_code_index *index, const sl_stack_table *stacks,
                           const sl_code_frame *frame)
{
    sl_line_key *host = sl_reach(&index->hosts, frame->file);
    const char *path = sl_text_at(stacks->texts, frame->file);
    if (!host->file)
        *host = add_file(index, &(sl_source_file){path, path + frame->root_size,
                                                  sl_text_at(stacks->texts, frame->package),
                                                  .kind = frame->kind});
    return *host;
}

static frame_note add_frame(sl_code_index *index, const sl_stack_table *stacks,
                            const sl_code_frame *frame)
{
    const char *name = sl_text_at(stacks->texts, frame->method);
    uint32_t method = sl_code_stable_name(index->texts, name);
    if (frame->kind == SL_CODE_BUILTIN && !frame->library)
        remember(index, SL_KEY_METHOD, name, true);
    frame_note note = {0, signature_bits_of(index, method)};
    if (!frame->file || frame->library)
        return note;
    sl_line_key host = host_of(index, stacks, frame);
    sl_line_key at = {host.file, frame->line, frame->line == SL_NO_LINE ? method : 0};
    if (host.number)
        at = (sl_line_key){host.file, host.number, (uint32_t)frame->line};
    sl_place_key key = {sl_intern(&index->lines, &at), method};
    note.place = sl_intern(&index->places, &key);
    ((sl_place *)sl_table_entry(&index->places, note.place))->at = at;
    char *site = sl_frame_name(stacks, frame, SL_KEY_SITE);
    remember(index, SL_KEY_SITE, site, key.line);
    free(site);
    return note;
}

static const frame_note *note_of(const sl_code_index *index, const sl_stack_table *stacks,
                                 uint32_t stack)
{
    return sl_vector_at(&index->frames, sl_stack_table_stack(stacks, stack)->key.frame - 1);
}

static sl_place *place_of(const sl_code_index *index, const sl_stack_table *stacks, uint32_t stack)
{
    uint32_t place = stack ? note_of(index, stacks, stack)->place : 0;
    return place ? sl_table_entry(&index->places, place) : NULL;
}

typedef struct {
    sl_code_index *index;
    const sl_aggregation *aggregation;
    uint64_t *signature; /* by the recording's name of a class, as far as they were needed */
} weighing;

/* The VM's own objects are left out: which line gets a cache depends on which runs first. */
static void add_objects(const sl_cost_reader *reader, const sl_cost *cost)
{
    if (cost->is_of_blocks)
        return;
    const weighing *work = reader->context;
    const sl_stack_table *stacks = &work->aggregation->symbols->stacks;
    uint32_t stack = work->aggregation->stacks[cost->origin->stack];
    const char *class_name = sl_name_at(reader->recording, cost->origin->class_name);
    sl_place *place = place_of(work->index, stacks, sl_stack_table_stack(stacks, stack)->site);
    if (!place || strncmp(class_name, "(VM ", strlen("(VM ")) == 0)
        return;
    uint64_t *signature_bits = &work->signature[cost->origin->class_name];
    if (!*signature_bits)
        *signature_bits =
            signature_bits_of(work->index, sl_code_stable_name(work->index->texts, class_name));
    place->signature |= *signature_bits;
    sl_amount_add(sl_vector_at(&work->index->weights, stack), cost->amount);
}

static void add_samples(const sl_cost_reader *reader, const sl_cost *cost)
{
    const weighing *work = reader->context;
    sl_amount_add(sl_vector_at(&work->index->weights, work->aggregation->stacks[cost->at.stack]),
                  (sl_amount){0, cost->amount.count});
}

bool sl_code_index_add(void *context, sl_aggregation *aggregation)
{
    sl_code_index *index = context;
    const sl_stack_table *stacks = &aggregation->symbols->stacks;
    while (index->frames.count < stacks->frames.count) {
        frame_note note = add_frame(
            index, stacks, sl_stack_table_frame(stacks, (uint32_t)index->frames.count + 1));
        sl_append(&index->frames, &note);
    }
    sl_reach(&index->weights, stacks->stacks.count);
    sl_cost_reader reader = aggregation->reader;
    weighing work = {index, aggregation,
                     sl_zeroed(reader.recording->names.count, sizeof(uint64_t))};
    bool has_objects = reader.recording->interval > 0;
    reader.take = has_objects ? add_objects : add_samples;
    reader.context = &work;
    sl_measures[has_objects ? SL_MEASURE_ALLOCATED : SL_MEASURE_TIME].read(&reader);
    free(work.signature);
    return true;
}

static void add_callees(sl_code_index *index, const sl_stack_table *stacks)
{
    sl_amount *weights = index->weights.items;
    for (uint32_t stack = stacks->stacks.count; stack > 0; stack--) {
        uint32_t callers = sl_stack_table_callers(stacks, stack);
        sl_place *place = place_of(index, stacks, stack);
        sl_place *caller = place_of(index, stacks, callers);
        sl_amount_add(&weights[callers], weights[stack]);
        if (place) {
            place->weight += weights[stack].count;
            place->bytes += weights[stack].size;
        }
        /* Which C frames there are is up to chance. */
        if (caller && !sl_stack_table_top(stacks, stack)->library)
            caller->signature |= note_of(index, stacks, stack)->signature_bits;
    }
}

static int compare_places(const void *left_place, const void *right_place)
{
    const sl_place *left = left_place;
    const sl_place *right = right_place;
    int order = sl_ascending(left->at.file, right->at.file);
    if (!order)
        order = sl_ascending(left->key.method, right->key.method);
    if (!order)
        order = sl_descending(right->at.number, left->at.number);
    return order ? order : sl_ascending(left->at.detail, right->at.detail);
}

static bool is_top_level(const sl_code_index *index, const sl_place *place)
{
    const char *name = sl_string_set_at(index->texts, place->key.method);
    return *name == '<' || strcmp(name, "singleton class") == 0;
}

/* `busiest` is the place of the method that did most on the line, or NULL. */
static sl_claim claim_of(const sl_code_index *index, const sl_place *place, const sl_place *busiest)
{
    if (is_top_level(index, place))
        return busiest && place->weight < fmax(busiest->weight, 1) ? SL_CLAIM_NONE
                                                                   : SL_CLAIM_TOP_LEVEL;
    if (place->weight == busiest->weight)
        return SL_CLAIM_MAIN;
    return place->weight > 0 ? SL_CLAIM_SHARED : SL_CLAIM_NONE;
}

static void set_claims(sl_code_index *index)
{
    const sl_place **by_line = sl_zeroed(index->lines.count + 1, sizeof(sl_place *));
    SL_FOR_EACH (const sl_place, place, &index->places.entries) {
        const sl_place **busiest = &by_line[place->key.line];
        if (!is_top_level(index, place) && (!*busiest || place->weight > (*busiest)->weight))
            *busiest = place;
    }
    SL_FOR_EACH (sl_place, place, &index->places.entries)
        place->claim = claim_of(index, place, by_line[place->key.line]);
    free((void *)by_line);
}

void sl_code_index_finish(sl_code_index *index, const sl_stack_table *stacks)
{
    add_callees(index, stacks);
    set_claims(index);
    SL_FOR_EACH (const sl_place, place, &index->places.entries)
        sl_append(&index->sorted, place);
    sl_vector_sort(&index->sorted, compare_places);
    sl_body *body = NULL;
    SL_FOR_EACH (const sl_place, place, &index->sorted) {
        if (!body || body->file != place->at.file || body->method != place->key.method) {
            sl_code_file *file = sl_code_file_at(index, place->at.file);
            if (file->body_count++ == 0)
                file->first_body = index->bodies.count;
            body = sl_append(&index->bodies,
                             &(sl_body){place->at.file, place->key.method, place, 0, NULL});
        }
        body->count++;
    }
}
