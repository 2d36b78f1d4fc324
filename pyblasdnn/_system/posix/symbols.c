/* Finds a variable that a loaded library does not export, through the full table of symbols in its
 * file. */
#include "pyblasdnn/_system/libraries.h"

#ifdef __linux__
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static int lies_in_file(size_t offset, size_t size, size_t file_size)
{
    return offset <= file_size && size <= file_size - offset;
}

/* The offset in the library of a symbol with this name, type and (unless 0) size. Returns 0 if
 * there is none. */
static size_t offset_of_symbol(const char *file, size_t file_size, const char *name, int type,
                               size_t size)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)file;
    if (file_size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG)) {
        return 0;
    }
    if (!lies_in_file(header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr)), file_size)) {
        return 0;
    }
    const ElfW(Shdr) *sections = (const ElfW(Shdr) *)(file + header->e_shoff);
    const size_t name_size = strlen(name) + 1;
    for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_SYMTAB || table->sh_link >= header->e_shnum) {
            continue;
        }
        const ElfW(Shdr) *names = &sections[table->sh_link];
        if (!lies_in_file(table->sh_offset, table->sh_size, file_size)) {
            continue;
        }
        if (!lies_in_file(names->sh_offset, names->sh_size, file_size)) {
            continue;
        }
        const ElfW(Sym) *symbols = (const ElfW(Sym) *)(file + table->sh_offset);
        for (const ElfW(Sym) *symbol = symbols; symbol < symbols + table->sh_size / sizeof *symbol;
             symbol++) {
            if (ELF64_ST_TYPE(symbol->st_info) != type || (size && symbol->st_size != size)) {
                continue;
            }
            if (!lies_in_file(symbol->st_name, name_size, names->sh_size)) {
                continue;
            }
            if (!memcmp(file + names->sh_offset + symbol->st_name, name, name_size)) {
                return symbol->st_value;
            }
        }
    }
    return 0;
}

void *find_static_variable(void *function, const char *name, size_t size)
{
    Dl_info library;
    struct stat status;
    if (!dladdr(function, &library) || !library.dli_sname) {
        return NULL;
    }
    const int descriptor = open(library.dli_fname, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return NULL;
    }
    char *file = MAP_FAILED;
    if (fstat(descriptor, &status) == 0) {
        file = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    }
    close(descriptor);
    if (file == MAP_FAILED) {
        return NULL;
    }
    const size_t function_offset =
        offset_of_symbol(file, status.st_size, library.dli_sname, STT_FUNC, 0);
    const size_t variable_offset = offset_of_symbol(file, status.st_size, name, STT_OBJECT, size);
    munmap(file, status.st_size);
    /* An upgrade may have replaced the file since it was loaded. */
    const int is_same_build = (char *)library.dli_fbase + function_offset == function;
    return is_same_build && variable_offset ? (char *)library.dli_fbase + variable_offset : NULL;
}
#else
void *find_static_variable(void *function, const char *name, size_t size)
{
    return NULL;
}
#endif
