#include "html/viewer.h"

#include "base/message.h"
#include "html/packing.h"
#include "util/gzip.h"

#define TEXT(text) ".ascii \"" text "\\n\"\n"
#define FILE_OF(name) ".incbin \"" SL_ROOT "/viewer/" name "\"\n"
#define MODULE(name)                                                                               \
    TEXT("<script type='text/plain' data-module='" name ".js'>")                                   \
    FILE_OF(name ".js") TEXT("</script>")
#define LOADER(name)                                                                               \
    TEXT("<script data-start='" name ".js'>") FILE_OF("loader.js") TEXT("</script>")
#define EMBED(symbol, content)                                                                     \
    __asm__(".pushsection .rodata\n" #symbol ":\n" content ".byte 0\n.popsection");                \
    extern const char(symbol)[] __attribute__((visibility("hidden")))

// clang-format off
EMBED(sl_viewer_head, FILE_OF("page.html") TEXT("<style>") FILE_OF("style.css") TEXT("</style>"));
EMBED(sl_viewer_shared_code,
      MODULE("boxes")
      MODULE("colors")
      MODULE("dom")
      MODULE("flame")
      MODULE("frame")
      MODULE("packing")
      MODULE("state")
      MODULE("table")
      MODULE("tooltip")
      MODULE("units"));
EMBED(sl_viewer_report_code,
      MODULE("call_tree")
      MODULE("data")
      MODULE("errors")
      MODULE("film_screen")
      MODULE("film_view")
      MODULE("filters")
      MODULE("findings")
      MODULE("flame_view")
      MODULE("holders_view")
      MODULE("site")
      MODULE("main")
      MODULE("measures")
      MODULE("memory")
      MODULE("method_lines")
      MODULE("overview")
      MODULE("ranking")
      MODULE("film")
      MODULE("selection")
      MODULE("table_view")
      MODULE("threads")
      MODULE("timeline")
      MODULE("tracks")
      LOADER("main"));
EMBED(sl_viewer_diff_code,
      MODULE("diff")
      MODULE("diff_data")
      MODULE("diff_flame")
      LOADER("diff"));
// clang-format on

bool sl_viewer_begin(sl_vector *html)
{
    const char *lack = SL_GZIP_LACK;
    if (lack)
        sl_say("a page needs %s, then install Slotlight again", lack);
    sl_pack_text(html, sl_viewer_head);
    return !lack;
}

void sl_viewer_end(sl_vector *html)
{
    sl_pack_text(html, sl_viewer_shared_code);
    sl_pack_text(html, sl_viewer_report_code);
}

void sl_viewer_end_diff(sl_vector *html)
{
    sl_pack_text(html, sl_viewer_shared_code);
    sl_pack_text(html, sl_viewer_diff_code);
}
