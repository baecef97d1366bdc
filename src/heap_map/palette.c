#include "heap_map/palette.h"

#include "util/containers.h"
#include "util/terminal.h"

const char *const sl_color_scheme_names[SL_COLOR_SCHEMES] = {"age", "type", "class"};

enum {
    FREE = 0xe8e8e8,
    DEAD = 0x222222,
    OTHER = 0x8c8c8c,
    BLUE = 0x0072b2,
    ORANGE = 0xe69f00,
    RED = 0xd55e00,
};

/* Okabe and Ito's colours, which colour-blind people can tell apart. */
static const uint32_t distinct[] = {BLUE, ORANGE, 0x009e73, 0xcc79a7, 0x56b4e9, RED, 0xf0e442};

static void explain(sl_palette *palette, uint32_t color, const char *meaning)
{
    palette->legend[palette->legend_count++] = (sl_legend_entry){color, meaning};
}

static void color_by_age(sl_palette *palette, const sl_film *film)
{
    explain(palette, ORANGE, "young");
    explain(palette, BLUE, "old");
    explain(palette, 0xcc79a7, "pinned");
    for (size_t i = 0; i < film->looks.count; i++) {
        uint32_t flags = ((const sl_look *)sl_vector_at(&film->looks, i))->flags;
        size_t entry = flags & SL_LOOK_PINNED ? 2 : flags & SL_LOOK_OLD;
        palette->slot_colors[(i + 1) << 1] = palette->legend[entry].color;
    }
}

typedef struct {
    const char *name;
    double uses;
    uint32_t color;
} group;

static group *most_used_without_color(group *groups, size_t count)
{
    group *most = NULL;
    for (size_t i = 0; i < count; i++) {
        if (groups[i].uses > 0 && groups[i].color == OTHER &&
            (!most || groups[i].uses > most->uses))
            most = &groups[i];
    }
    return most;
}

static void color_by_name(sl_palette *palette, sl_color_scheme scheme, const sl_film *film,
                          const sl_vector *uses)
{
    size_t count = film->looks.count;
    sl_string_set names = sl_string_set_new();
    group *groups = sl_zeroed(count, sizeof *groups);
    uint32_t *group_of = sl_zeroed(count, sizeof *group_of);
    for (size_t i = 0; i < count; i++) {
        const sl_look *look = sl_vector_at(&film->looks, i);
        const char *name =
            sl_name_at(film->recording, scheme == SL_COLOR_TYPE ? look->type : look->class_name);
        group_of[i] = sl_intern_text(&names, name) - 1;
        double look_uses = i < uses->count ? *(double *)sl_vector_at(uses, i) : 0;
        groups[group_of[i]] = (group){name, groups[group_of[i]].uses + look_uses, OTHER};
    }
    group *most = NULL;
    for (size_t i = 0; i < SL_COUNT_OF(distinct) && (most = most_used_without_color(groups, count));
         i++) {
        most->color = distinct[i];
        explain(palette, most->color, most->name);
    }
    explain(palette, OTHER, "others");
    for (size_t i = 0; i < count; i++)
        palette->slot_colors[(i + 1) << 1] = groups[group_of[i]].color;
    free(group_of);
    free(groups);
    sl_string_set_free(&names);
}

sl_palette sl_palette_new(sl_color_scheme scheme, const sl_film *film, const sl_vector *uses)
{
    size_t values = (film->looks.count + 1) << 1;
    sl_palette palette = {.slot_colors = sl_zeroed(values, sizeof(uint32_t))};
    for (size_t value = 0; value < values; value++)
        palette.slot_colors[value] = value ? DEAD : FREE;
    if (scheme == SL_COLOR_AGE)
        color_by_age(&palette, film);
    else
        color_by_name(&palette, scheme, film, uses);
    explain(&palette, DEAD, "dead, and not yet swept");
    explain(&palette, FREE, "free");
    explain(&palette, SL_COLOR_NO_PAGE, "no page");
    return palette;
}

void sl_palette_free(sl_palette *palette)
{
    free(palette->slot_colors);
}

void sl_palette_print(const sl_palette *palette, FILE *out)
{
    for (size_t i = 0; i < palette->legend_count; i++) {
        fprintf(out, "  #%06x  ", (unsigned)palette->legend[i].color);
        sl_terminal_put(out, palette->legend[i].meaning);
        fputc('\n', out);
    }
}

static void put_as_xml(FILE *out, const char *text)
{
    sl_draft draft;
    sl_draft_open(&draft);
    sl_terminal_put(draft.out, text);
    char *printable = sl_draft_close(&draft);
    for (const char *at = printable; *at; at++)
        fprintf(out, strchr("<>&", *at) ? "&#%d;" : "%c", *at);
    free(printable);
}

void sl_palette_print_svg(const sl_palette *palette, FILE *out)
{
    static const size_t line = 24;
    fprintf(out,
            SL_LEGEND_START "%zu' font-family='sans-serif' font-size='14'>\n"
                            "<rect width='100%%' height='100%%' fill='white'/>\n",
            line * palette->legend_count + 8);
    for (size_t i = 0; i < palette->legend_count; i++) {
        fprintf(out,
                "<rect x='8' y='%zu' width='16' height='16' fill='#%06x' stroke='gray'/><text "
                "x='32' y='%zu'>",
                line * i + 8, (unsigned)palette->legend[i].color, line * i + 21);
        put_as_xml(out, palette->legend[i].meaning);
        fputs("</text>\n", out);
    }
    fputs("</svg>\n", out);
}
