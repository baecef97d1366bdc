#include "compare/matching.h"

#include <math.h>

static void pair_files(sl_code_index sides[SL_SIDES], uint32_t before, uint32_t after)
{
    sl_code_file *old_file = sl_code_file_at(&sides[SL_BEFORE], before);
    sl_code_file *new_file = sl_code_file_at(&sides[SL_AFTER], after);
    if (old_file->partner || new_file->partner)
        return;
    old_file->partner = after;
    new_file->partner = before;
}

static void pair_bodies(sl_body *before, sl_body *after)
{
    before->partner = after;
    after->partner = before;
}

static void align_bodies(sl_code_index sides[SL_SIDES], sl_claim claim)
{
    SL_FOR_EACH (const sl_body, body, &sides[SL_BEFORE].bodies) {
        if (body->partner)
            sl_bodies_align(sides, body, body->partner, claim);
    }
}

/* Counts the methods that two files share, and pairs them if asked. */
static size_t join_bodies(sl_code_index sides[SL_SIDES], uint32_t before, uint32_t after,
                          bool pairs)
{
    const sl_code_file *old_file = sl_code_file_at(&sides[SL_BEFORE], before);
    const sl_code_file *new_file = sl_code_file_at(&sides[SL_AFTER], after);
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < old_file->body_count && j < new_file->body_count;) {
        sl_body *one = sl_vector_at(&sides[SL_BEFORE].bodies, old_file->first_body + i);
        sl_body *other = sl_vector_at(&sides[SL_AFTER].bodies, new_file->first_body + j);
        shared += one->method == other->method;
        if (pairs && one->method == other->method)
            pair_bodies(one, other);
        i += one->method <= other->method;
        j += other->method <= one->method;
    }
    return shared;
}

/* ---- Files that are installed elsewhere ---- */

typedef struct {
    uint32_t before, after;
    size_t folders; /* that are the same, from the file's own up */
    size_t methods;
} candidate;

static size_t count_same_folders(const char *one, const char *other)
{
    size_t slashes = 0;
    size_t i = strlen(one);
    size_t j = strlen(other);
    for (; i > 0 && j > 0 && one[i - 1] == other[j - 1]; i--, j--)
        slashes += one[i - 1] == '/';
    /* A relative path's first folder has no slash before it. */
    bool ends_whole = (i == 0 || one[i - 1] == '/') && (j == 0 || other[j - 1] == '/');
    return slashes > 0 && !ends_whole ? slashes - 1 : slashes;
}

static void consider(sl_code_index sides[SL_SIDES], uint32_t before, uint32_t after,
                     sl_vector *candidates)
{
    sl_file_key one = sl_code_file_at(&sides[SL_BEFORE], before)->key;
    sl_file_key other = sl_code_file_at(&sides[SL_AFTER], after)->key;
    if (one.package && other.package && one.package != other.package)
        return;
    candidate pair = {before, after,
                      count_same_folders(sl_string_set_at(sides->texts, one.name),
                                         sl_string_set_at(sides->texts, other.name)),
                      join_bodies(sides, before, after, false)};
    if (pair.methods > 0 || (pair.folders > 0 && one.package == other.package))
        sl_append(candidates, &pair);
}

static int compare_candidates(const void *left_pair, const void *right_pair)
{
    const candidate *left = left_pair;
    const candidate *right = right_pair;
    int order = sl_ascending(right->folders, left->folders);
    if (!order)
        order = sl_ascending(right->methods, left->methods);
    if (!order)
        order = sl_ascending(left->before, right->before);
    return order ? order : sl_ascending(left->after, right->after);
}

static void match_moved_files(sl_code_index sides[SL_SIDES])
{
    /* Lists of the later files that have no partner, by base name. */
    uint32_t *first = sl_zeroed(sl_string_set_count(sides->texts) + 1, sizeof *first);
    uint32_t *next = sl_zeroed(sides[SL_AFTER].files.count + 1, sizeof *next);
    for (uint32_t id = 1; id <= sides[SL_AFTER].files.count; id++) {
        const sl_code_file *file = sl_code_file_at(&sides[SL_AFTER], id);
        next[id] = first[file->base_name];
        first[file->base_name] = file->partner ? next[id] : id;
    }
    sl_vector candidates = SL_VECTOR_OF(candidate);
    for (uint32_t id = 1; id <= sides[SL_BEFORE].files.count; id++) {
        const sl_code_file *file = sl_code_file_at(&sides[SL_BEFORE], id);
        for (uint32_t after = first[file->base_name]; after && !file->partner; after = next[after])
            consider(sides, id, after, &candidates);
    }
    sl_vector_sort(&candidates, compare_candidates);
    SL_FOR_EACH (const candidate, pair, &candidates)
        pair_files(sides, pair->before, pair->after);
    sl_vector_free(&candidates);
    free(next);
    free(first);
}

/* ---- Renamed files, and methods that went to another ---- */

typedef struct {
    size_t counts[SL_SIDES];
    sl_body *bodies[SL_SIDES];
} bodies_of_name;

/* Names such as <top (required)> and <module:Shop> say nothing of which file is which. */
static bool is_unpaired(const sl_code_index *side, const sl_body *body, bool of_files)
{
    const char *name = sl_string_set_at(side->texts, body->method);
    if (of_files)
        return !sl_code_file_at(side, body->file)->partner &&
               (*name != '<' || strcmp(name, "<main>") == 0);
    return !body->partner && *name != '<';
}

static void match_by_method(sl_code_index sides[SL_SIDES], bool of_files)
{
    uint32_t names = sl_string_set_count(sides->texts);
    bodies_of_name *all = sl_zeroed(names + 1, sizeof *all);
    for (size_t side = 0; side < SL_SIDES; side++) {
        SL_FOR_EACH (sl_body, body, &sides[side].bodies) {
            if (!is_unpaired(&sides[side], body, of_files))
                continue;
            all[body->method].counts[side]++;
            all[body->method].bodies[side] = body;
        }
    }
    for (const bodies_of_name *own = all; own <= all + names; own++) {
        if (own->counts[SL_BEFORE] != 1 || own->counts[SL_AFTER] != 1)
            continue;
        if (of_files)
            pair_files(sides, own->bodies[SL_BEFORE]->file, own->bodies[SL_AFTER]->file);
        else
            pair_bodies(own->bodies[SL_BEFORE], own->bodies[SL_AFTER]);
    }
    free(all);
}

/* ---- Lines that changed their order or their method ---- */

/* The first line to call a method can get an object or two more, so amounts need not be equal. */
#define TOLERANCE 0.01

enum {
    /* The work grows with this, where many lines have one weight. */
    CANDIDATES_TRIED = 1024,
};

typedef struct {
    uint32_t file; /* on the later side */
    const sl_place *place;
} unpaired_line;

static int compare_unpaired_lines(const void *left_line, const void *right_line)
{
    const unpaired_line *left = left_line;
    const unpaired_line *right = right_line;
    if (left->file != right->file)
        return left->file < right->file ? -1 : 1;
    if (left->place->weight != right->place->weight)
        return left->place->weight < right->place->weight ? -1 : 1;
    return (left->place > right->place) - (left->place < right->place);
}

static bool is_paired(const sl_code_index *side, const sl_place *place)
{
    return sl_code_line_at(side, place->key.line)->partner;
}

/* The lines with no partner in files that have one, by file and weight. */
static sl_vector list_unpaired_lines(const sl_code_index sides[SL_SIDES], size_t side)
{
    sl_vector lines = SL_VECTOR_OF(unpaired_line);
    SL_FOR_EACH (const sl_place, place, &sides[side].sorted) {
        uint32_t partner = sl_code_file_at(&sides[side], place->at.file)->partner;
        if (partner && place->signature && place->claim != SL_CLAIM_NONE &&
            !is_paired(&sides[side], place))
            sl_append(&lines, &(unpaired_line){side == SL_AFTER ? place->at.file : partner, place});
    }
    sl_vector_sort(&lines, compare_unpaired_lines);
    return lines;
}

static double relative_gap(double one, double other)
{
    return fabs(one - other) / fmax(fmax(one, other), 1);
}

/* From the surest. */
typedef enum {
    EQUAL,
    NEARLY_EQUAL,
    EQUAL_BUT_FOR_BYTES,
} similarity;

static bool are_similar(const sl_place *one, const sl_place *other, similarity kind)
{
    if (kind != NEARLY_EQUAL)
        return one->signature == other->signature && one->weight == other->weight &&
               (kind == EQUAL_BUT_FOR_BYTES || one->bytes == other->bytes);
    uint64_t shared = one->signature & other->signature;
    return (shared == one->signature || shared == other->signature) && one->weight > 0 &&
           relative_gap(one->weight, other->weight) <= TOLERANCE &&
           relative_gap(one->bytes, other->bytes) <= TOLERANCE;
}

static void match_similar_lines(sl_code_index sides[SL_SIDES], similarity kind)
{
    sl_vector earlier = list_unpaired_lines(sides, SL_BEFORE);
    sl_vector later = list_unpaired_lines(sides, SL_AFTER);
    const unpaired_line *others = later.items;
    double least_share = kind == NEARLY_EQUAL ? 1 - TOLERANCE : 1;
    for (size_t i = 0, first = 0; i < earlier.count; i++) {
        const unpaired_line *own = sl_vector_at(&earlier, i);
        while (first < later.count &&
               (others[first].file < own->file ||
                is_paired(&sides[SL_AFTER], others[first].place) ||
                (others[first].file == own->file &&
                 others[first].place->weight < own->place->weight * least_share)))
            first++;
        for (size_t j = first;
             j < later.count && j < first + CANDIDATES_TRIED && others[j].file == own->file &&
             !is_paired(&sides[SL_BEFORE], own->place);
             j++) {
            if (are_similar(own->place, others[j].place, kind))
                sl_lines_pair(sides, own->place->key.line, others[j].place->key.line);
        }
    }
    sl_vector_free(&later);
    sl_vector_free(&earlier);
}

/* ---- Renamed methods ---- */

/* By name: in how many files of the two sides it has a body. The caller frees it. */
static size_t *count_bodies(const sl_code_index sides[SL_SIDES])
{
    size_t *counts = sl_zeroed(sl_string_set_count(sides->texts) + 1, sizeof *counts);
    for (size_t side = 0; side < SL_SIDES; side++) {
        SL_FOR_EACH (const sl_body, body, &sides[side].bodies)
            counts[body->method]++;
    }
    return counts;
}

static double weight_of(const sl_body *body)
{
    double weight = 0;
    for (size_t i = 0; i < body->count; i++)
        weight += body->places[i].weight;
    return weight;
}

/* The later body that has the partners of over half the work of both, or NULL. `owners` has the
 * bodies of the later lines. */
static sl_body *find_successor(const sl_code_index *side, const sl_body *body,
                               sl_body *const *owners)
{
    sl_body *found = NULL;
    double shared = 0;
    for (size_t i = 0; i < body->count; i++) {
        const sl_place *place = &body->places[i];
        sl_body *owner = owners[sl_code_line_at(side, place->key.line)->partner];
        if (!owner || place->claim != SL_CLAIM_MAIN)
            continue;
        if (found && owner != found)
            return NULL;
        found = owner;
        shared += place->weight;
    }
    return found && 2 * shared > fmax(weight_of(body), weight_of(found)) ? found : NULL;
}

/* A name that went and a name that came are one method, if their lines are the same. */
static void match_renamed_methods(sl_code_index sides[SL_SIDES])
{
    size_t *counts = count_bodies(sides);
    sl_body **owners = sl_zeroed(sides[SL_AFTER].lines.count + 1, sizeof(sl_body *));
    SL_FOR_EACH (sl_body, body, &sides[SL_AFTER].bodies) {
        for (size_t j = 0; counts[body->method] == 1 && j < body->count; j++) {
            if (body->places[j].claim == SL_CLAIM_MAIN)
                owners[body->places[j].key.line] = body;
        }
    }
    SL_FOR_EACH (sl_body, body, &sides[SL_BEFORE].bodies) {
        sl_body *later =
            counts[body->method] == 1 ? find_successor(&sides[SL_BEFORE], body, owners) : NULL;
        if (!later || later->partner)
            continue;
        pair_bodies(body, later);
        sl_bodies_align(sides, body, later, SL_CLAIM_SHARED);
        sl_rename *rename = sl_entry(&sides[SL_BEFORE].renames, &body->method);
        rename->later_name = later->method;
    }
    free((void *)owners);
    free(counts);
}

void sl_code_match(sl_code_index sides[SL_SIDES])
{
    const sl_code_index *before = &sides[SL_BEFORE];
    for (uint32_t id = 1; id <= before->files.count; id++) {
        uint32_t same = sl_table_find(&sides[SL_AFTER].files, &sl_code_file_at(before, id)->key);
        if (same)
            pair_files(sides, id, same);
    }
    match_moved_files(sides);
    match_by_method(sides, true);
    for (uint32_t id = 1; id <= before->files.count; id++) {
        if (sl_code_file_at(before, id)->partner)
            join_bodies(sides, id, sl_code_file_at(before, id)->partner, true);
    }
    match_by_method(sides, false);
    for (sl_claim claim = SL_CLAIM_MAIN; claim < SL_CLAIM_NONE; claim++)
        align_bodies(sides, claim);
    match_similar_lines(sides, EQUAL);
    match_similar_lines(sides, NEARLY_EQUAL);
    match_renamed_methods(sides);
    match_similar_lines(sides, EQUAL_BUT_FOR_BYTES);
}
