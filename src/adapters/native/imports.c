#include "adapters/native/imports.h"

#include <dlfcn.h>

#include "adapters/native/elf_image.h"

static sl_redirection *redirections;
static size_t redirection_count;
static bool is_restoring;
static int first_error;

/* The loader lists the libraries of the start in the order in which it searches them. `dlsym` would
 * not do: in a program that takes a function's address, it gives a stub that calls an import. */
static int find_in(sl_elf_image *image, size_t size, void *unused)
{
    (void)size, (void)unused;
    sl_elf_exports exports = sl_elf_exports_of(image);
    if (!sl_elf_function_named(&exports, redirections[0].name))
        return false;
    for (size_t i = 0; i < redirection_count; i++) {
        const sl_elf_symbol *symbol = sl_elf_function_named(&exports, redirections[i].name);
        redirections[i].real = symbol ? image->dlpi_addr + symbol->st_value : 0;
    }
    return true;
}

bool sl_imports_find(sl_redirection *table, size_t count)
{
    if (redirections == table && table[0].real)
        return true;
    redirections = table;
    redirection_count = count;
    return dl_iterate_phdr(find_in, NULL);
}

/* Only a word that holds the other function changes. One that is still to be bound gets the right
 * one from the symbol, and one that the program has set to a function of its own keeps that. */
static void replace(const sl_elf_image *image, uintptr_t *word, const sl_redirection *row,
                    uintptr_t base)
{
    uintptr_t from = is_restoring ? row->hook : row->real;
    if (*word + base != from || !row->hook || !row->real)
        return;
    int error = sl_elf_store(image, word, (is_restoring ? row->real : row->hook) - base);
    first_error = first_error ? first_error : error;
}

static int replace_exports(sl_elf_image *image, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (!sl_elf_segment_at(image, redirections[0].real))
        return false;
    sl_elf_exports exports = sl_elf_exports_of(image);
    for (size_t i = 0; i < redirection_count; i++) {
        sl_elf_symbol *symbol =
            redirections[i].real ? sl_elf_function_named(&exports, redirections[i].name) : NULL;
        if (symbol)
            replace(image, (uintptr_t *)&symbol->st_value, &redirections[i], image->dlpi_addr);
    }
    return true;
}

static void replace_import(const sl_elf_image *image, uintptr_t *word)
{
    for (size_t i = 0; i < redirection_count; i++)
        replace(image, word, &redirections[i], 0);
}

static int replace_imports(sl_elf_image *image, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (!sl_elf_segment_at(image, (uintptr_t)replace_imports))
        sl_elf_visit_imports(image, replace_import);
    return false;
}

/* Protecting a page of a library that is still being relocated would crash the loader. `dladdr`
 * waits for any `dlopen` that is under way, and a later one leaves nothing to replace. */
static void replace_all(bool restores)
{
    is_restoring = restores;
    first_error = 0;
    dl_iterate_phdr(replace_exports, NULL);
    if (first_error && !restores)
        return;
    dladdr(&redirections, &(Dl_info){0});
    dl_iterate_phdr(replace_imports, NULL);
}

int sl_imports_redirect(void)
{
    replace_all(false);
    return first_error;
}

void sl_imports_restore(void)
{
    replace_all(true);
}
