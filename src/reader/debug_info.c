/* This leaves out libdwfl, which may ask a server for what is not installed. */
#include "reader/debug_info.h"

#include "util/containers.h"

#if SL_HAVE_DW

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    NESTING_MAX = 200,
};

sl_debug_info *sl_debug_info_open(const sl_elf_file *file)
{
    int fd = sl_elf_has_section(file, ".debug_info") ? fcntl(file->fd, F_DUPFD_CLOEXEC, 0) : -1;
    Dwarf *dwarf = fd < 0 ? NULL : dwarf_begin(fd, DWARF_C_READ);
    if (!dwarf && fd >= 0)
        close(fd);
    return (sl_debug_info *)dwarf;
}

/* Clang writes no index of addresses. */
static bool find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *unit)
{
    if (dwarf_addrdie(dwarf, address, unit))
        return true;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, unit, NULL) == 0;) {
        if (dwarf_haspc(unit, address) > 0)
            return true;
    }
    return false;
}

/* Moves a scope to the function or block within it that holds an address. Clang puts functions
 * within their namespaces. */
static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
    Dwarf_Die path[NESTING_MAX];
    for (int depth = dwarf_child(scope, path) == 0 ? 0 : -1; depth >= 0;) {
        Dwarf_Die *child = &path[depth];
        int tag = dwarf_tag(child);
        bool is_code = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
                       tag == DW_TAG_lexical_block;
        if (is_code && dwarf_haspc(child, address) > 0) {
            *scope = *child;
            return true;
        }
        if (tag == DW_TAG_namespace && depth + 1 < NESTING_MAX &&
            dwarf_child(child, child + 1) == 0) {
            depth++;
            continue;
        }
        while (depth >= 0 && dwarf_siblingof(&path[depth], &path[depth]) != 0)
            depth--;
    }
    return false;
}

static const char *name_of(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *name =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    return name && strncmp(name, "_Z", 2) == 0 ? name : dwarf_diename(function);
}

static void place_call(Dwarf_Die *unit, Dwarf_Die *inlined, sl_source_place *caller)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file = 0;
    Dwarf_Word line = 0;
    Dwarf_Files *files = NULL;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) == 0 &&
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) == 0 &&
        dwarf_getsrcfiles(unit, &files, NULL) == 0)
        *caller = (sl_source_place){caller->function, dwarf_filesrc(files, file, NULL, NULL),
                                    (int32_t)(line & INT32_MAX)};
}

void sl_debug_info_find(sl_debug_info *info, uint64_t address, sl_vector *places)
{
    Dwarf_Die unit;
    if (!find_unit((Dwarf *)info, address, &unit))
        return;
    sl_source_place *last = sl_append(places, &(sl_source_place){0});
    Dwarf_Die scope = unit;
    for (int depth = 0; depth < NESTING_MAX && enter_scope(&scope, address); depth++) {
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine) {
            place_call(&unit, &scope, last);
            last = sl_append(places, &(sl_source_place){0});
        }
        if (dwarf_tag(&scope) != DW_TAG_lexical_block)
            last->function = name_of(&scope);
    }
    Dwarf_Line *line = dwarf_getsrc_die(&unit, address);
    if (line && dwarf_lineno(line, &last->line) == 0)
        last->source = dwarf_linesrc(line, NULL, NULL);
}

#else

sl_debug_info *sl_debug_info_open(SL_UNUSED const sl_elf_file *file)
{
    return NULL;
}

void sl_debug_info_find(SL_UNUSED sl_debug_info *info, SL_UNUSED uint64_t address,
                        SL_UNUSED sl_vector *places)
{
}

#endif
