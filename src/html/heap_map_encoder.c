#include "html/heap_map_encoder.h"

#include <stdlib.h>
#include <string.h>

#include "html/packing.h"
#include "reader/film.h"
#include "util/alloc.h"

/* A film is four streams, since like things that stand together compress better.
 *
 *  pages   | twice the pages since the last that changed, from 1, plus 1 if it is gone | ... | 0 |
 *  others  | twice a code, plus 1 if a count of repeats follows | count | ...
 *
 * Each slot of a changed page has a code, in the stream for what it was before. A page that comes
 * back was all free. No repeat crosses the end of a frame. */
typedef enum {
    VACANT, /* free or dead: these fill in the order of allocation, which repeats itself */
    YOUNG,
    OLD,
    PAGES,
    STREAMS,
} stream_kind;

enum {
    SAME,
    DIED,
    FIRST_VALUE, /* plus the slot */
};

enum {
    /* What a browser can hold at ease. */
    SLOTS_MAX = 1 << 26,
    BYTES_MAX = 1 << 27,
};

typedef struct {
    sl_vector bytes;
    uint64_t code;
    uint64_t waiting; /* times that the code is yet to be written */
} stream;

typedef struct {
    stream streams[STREAMS];
    sl_vector shown; /* uint32_t *: by page, its slots in the last frame that was kept, or NULL */
    sl_grid frames;
} cutting;

static void flush(stream *own)
{
    enum {
        WORTH_A_COUNT = 8
    };
    if (own->waiting >= WORTH_A_COUNT) {
        sl_pack_number(&own->bytes, own->code << 1 | 1);
        sl_pack_number(&own->bytes, own->waiting);
        own->waiting = 0;
    }
    for (; own->waiting > 0; own->waiting--)
        sl_pack_number(&own->bytes, own->code << 1);
}

static void put_slot(cutting *cut, const sl_film *film, uint32_t before, uint32_t now)
{
    stream_kind kind = VACANT;
    uint64_t code = (uint64_t)FIRST_VALUE + now;
    if (before && !(before & SL_SLOT_DEAD)) {
        kind = sl_film_look(film, before)->flags & SL_LOOK_OLD ? OLD : YOUNG;
        if ((now & ~(uint32_t)SL_SLOT_DEAD) == before)
            code = now == before ? SAME : DIED;
    }
    stream *own = &cut->streams[kind];
    if (code != own->code)
        flush(own);
    own->code = code;
    own->waiting++;
}

static void put_page(cutting *cut, const sl_film *film, uint32_t **shown, const sl_film_page *page)
{
    if (!page->slots) {
        free(*shown);
        *shown = NULL;
        return;
    }
    if (!*shown)
        *shown = sl_zeroed(page->slot_count, sizeof **shown);
    for (uint32_t i = 0; i < page->slot_count; i++)
        put_slot(cut, film, (*shown)[i], page->slots[i]);
    memcpy(*shown, page->slots, page->slot_count * sizeof **shown);
}

static bool is_too_long(const cutting *cut)
{
    size_t size = 0;
    for (stream_kind kind = 0; kind < STREAMS; kind++)
        size += cut->streams[kind].bytes.count;
    return size > BYTES_MAX;
}

static void put_frame(cutting *cut, const sl_film *film)
{
    sl_need(sl_vector_extend(&cut->shown, film->pages.count - cut->shown.count));
    size_t next = 0;
    for (size_t index = 0; index < film->pages.count; index++) {
        const sl_film_page *page = sl_vector_at(&film->pages, index);
        uint32_t **shown = sl_vector_at(&cut->shown, index);
        if (page->slots && *shown
                ? memcmp(page->slots, *shown, page->slot_count * sizeof **shown) == 0
                : page->slots == *shown)
            continue;
        sl_pack_number(&cut->streams[PAGES].bytes, (index - next + 1) << 1 | !page->slots);
        next = index + 1;
        put_page(cut, film, shown, page);
    }
    sl_pack_number(&cut->streams[PAGES].bytes, 0);
    for (stream_kind kind = 0; kind < PAGES; kind++)
        flush(&cut->streams[kind]);
    const sl_vector *cycles = &film->recording->cycles;
    sl_cycle cycle = {0};
    if (film->cycle > 0 && film->cycle <= cycles->count)
        cycle = *(const sl_cycle *)sl_vector_at(cycles, film->cycle - 1);
    uint64_t time_ns = sl_film_time_ns(film);
    sl_grid_add(&cut->frames,
                (double[]){(double)film->collection, film->phase, cycle.is_full, (double)time_ns});
}

static void pack_grid_of(sl_vector *html, sl_grid *grid, uint32_t process)
{
    char *name = sl_format("%s-%u", grid->name, (unsigned)process);
    grid->name = name;
    sl_pack_grid(html, grid);
    sl_grid_free(grid);
    free(name);
}

/* Returns the slots of all pages that there ever were. */
static size_t pack_cast(sl_vector *html, sl_string_set *texts, const sl_film *film,
                        uint32_t process)
{
    sl_grid looks = sl_grid_new("looks", "class type flags");
    for (size_t i = 0; i < film->looks.count; i++) {
        const sl_look *look = sl_vector_at(&film->looks, i);
        uint32_t class_name = sl_intern_text(texts, sl_name_at(film->recording, look->class_name));
        uint32_t type = sl_intern_text(texts, sl_name_at(film->recording, look->type));
        sl_grid_add(&looks, (double[]){class_name, type, look->flags});
    }
    pack_grid_of(html, &looks, process);
    sl_grid pages = sl_grid_new("pages", "slotSize slotCount");
    size_t slots = 0;
    for (size_t i = 0; i < film->pages.count; i++) {
        const sl_film_page *page = sl_vector_at(&film->pages, i);
        sl_grid_add(&pages, (double[]){page->slot_size, page->slot_count});
        slots += page->slot_count;
    }
    pack_grid_of(html, &pages, process);
    return slots;
}

/* Keeps every `stride`th collection, counted back from the last of `*collections`, which it sets.
 * Returns false if the result is too big for a browser. */
static bool pack_cut(sl_vector *html, sl_string_set *texts, sl_film *film, uint32_t process,
                     size_t stride, size_t *collections, sl_heap_map_encoding *encoding)
{
    cutting cut = {.shown = SL_VECTOR_OF(uint32_t *),
                   .frames = sl_grid_new("stills", "+collection phase isFull +time")};
    for (stream_kind kind = 0; kind < STREAMS; kind++)
        cut.streams[kind].bytes = SL_VECTOR_OF(uint8_t);
    size_t seen = 0;
    size_t frames = 0;
    for (uint64_t last = 0; sl_film_advance(film); last = film->collection) {
        seen += frames++ == 0 || film->collection != last;
        if (seen % stride == *collections % stride && !is_too_long(&cut))
            put_frame(&cut, film);
    }
    *collections = seen;
    *encoding = (sl_heap_map_encoding){frames, cut.frames.row_count, film->is_damaged};
    bool fits = pack_cast(html, texts, film, process) <= SLOTS_MAX && !is_too_long(&cut);
    for (stream_kind kind = 0; kind < STREAMS; kind++) {
        sl_vector *bytes = &cut.streams[kind].bytes;
        char *name = sl_format("film-%u-%d", (unsigned)process, (int)kind);
        sl_pack_bytes(html, name, bytes->items, fits ? bytes->count : 0);
        sl_vector_free(bytes);
        free(name);
    }
    pack_grid_of(html, &cut.frames, process);
    for (size_t i = 0; i < cut.shown.count; i++)
        free(*(uint32_t **)sl_vector_at(&cut.shown, i));
    sl_vector_free(&cut.shown);
    return fits;
}

sl_heap_map_encoding sl_heap_map_encode(sl_vector *html, sl_string_set *texts,
                                        const sl_recording *recording, uint32_t process,
                                        size_t budget)
{
    size_t start = html->count;
    size_t collections = 0;
    for (size_t stride = 1;;) {
        sl_film film = sl_film_open(recording);
        sl_heap_map_encoding encoding;
        bool fits = pack_cut(html, texts, &film, process, stride, &collections, &encoding);
        sl_film_free(&film);
        size_t size = html->count - start;
        if (fits && size <= budget && encoding.kept > 0)
            return encoding;
        html->count = start;
        if (stride >= collections)
            return (sl_heap_map_encoding){encoding.recorded, 0, encoding.is_damaged};
        size_t wider = fits ? stride * size / (budget + 1) + 1 : stride * 4;
        stride = wider > stride + stride / 4 ? wider : stride + stride / 4 + 1;
    }
}
