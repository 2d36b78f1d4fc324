#include "pyblasdnn/_system/libraries.h"

#include <string.h>
#include <windows.h>

enum {
    LONGEST_PATH = 32768,
    /* A module may link a library that stands for BLAS, and that one the real thing. */
    LINKS_TO_FOLLOW = 2,
};

/* What it links is looked for beside it and in Python's folders, as for a module. */
void *open_library(const char *path)
{
    wchar_t wide[LONGEST_PATH];
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, LONGEST_PATH)) {
        return NULL;
    }
    return LoadLibraryExW(wide, NULL,
                          LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR);
}

void *loaded_openmp(void)
{
    static const char *const names[] = {"vcomp140.dll", "libiomp5md.dll", "libomp.dll"};
    HMODULE runtime = NULL;
    for (size_t i = 0; i < sizeof names / sizeof *names && !runtime; i++) {
        GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_PIN, names[i], &runtime);
    }
    return runtime;
}

/* The list of the libraries that one links, which ends with an entry that has no name. A handle
 * is the address of the library's image, and the image's own offsets count from there. */
static const IMAGE_IMPORT_DESCRIPTOR *links_of(char *image)
{
    static const IMAGE_IMPORT_DESCRIPTOR none;
    const IMAGE_NT_HEADERS *headers = (void *)(image + ((IMAGE_DOS_HEADER *)image)->e_lfanew);
    const DWORD offset =
        headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    return offset ? (void *)(image + offset) : &none;
}

/* GetProcAddress looks in one library alone. */
static void *search(char *image, const char *name, int links_to_follow)
{
    if (!image) {
        return NULL;
    }
    void *found = GetProcAddress((HMODULE)image, name);
    if (links_to_follow == 0) {
        return found;
    }
    for (const IMAGE_IMPORT_DESCRIPTOR *link = links_of(image); link->Name && !found; link++) {
        found = search((char *)GetModuleHandleA(image + link->Name), name, links_to_follow - 1);
    }
    return found;
}

void *find_function(void *library, const char *name)
{
    return search(library, name, LINKS_TO_FOLLOW);
}

void *library_at(void *address)
{
    HMODULE library = NULL;
    if (address) {
        GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                               GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                           address, &library);
    }
    return library;
}

/* A DLL lists only what it exports. */
void *find_static_variable(void *function, const char *name, size_t size)
{
    return NULL;
}

/* Where a library keeps the address of a function that it imports, or NULL. */
static void **imported_address(char *image, const char *name)
{
    for (const IMAGE_IMPORT_DESCRIPTOR *link = links_of(image); link->Name; link++) {
        const IMAGE_THUNK_DATA *wanted = (void *)(image + link->OriginalFirstThunk);
        void **address = (void *)(image + link->FirstThunk);
        for (; wanted->u1.AddressOfData; wanted++, address++) {
            if (IMAGE_SNAP_BY_ORDINAL(wanted->u1.Ordinal)) {
                continue;
            }
            const IMAGE_IMPORT_BY_NAME *entry = (void *)(image + wanted->u1.AddressOfData);
            if (strcmp((const char *)entry->Name, name) == 0) {
                return address;
            }
        }
    }
    return NULL;
}

static int one_thread(void)
{
    return 1;
}

static void ignore_count(int threads) {}

/* Microsoft's OpenMP has one count for the whole process, which is not ours to change. So the
 * library is given a count of its own, which stays at 1. */
int control_openmp_of(void *library, OpenmpCount *count)
{
    void **address = imported_address(library, "omp_get_max_threads");
    DWORD protection;
    if (!address || !VirtualProtect(address, sizeof *address, PAGE_READWRITE, &protection)) {
        return 0;
    }
    *address = one_thread;
    VirtualProtect(address, sizeof *address, protection, &protection);
    *count = (OpenmpCount){one_thread, ignore_count};
    return 1;
}

int has_known_libm(void)
{
    return 0;
}
