#include "llvm/installation.h"

#include "support/folder.h"
#include "support/input_file.h"
#include "support/map.h"
#include "support/split.h"

#include <fnmatch.h>
#include <limits.h>
#include <unistd.h>

/* Matches libLLVM.so.23.1, ROCm's libLLVM.so.23.0git and the older libLLVM-17.so, but not the
 * libraries of single components, such as libLLVMCore.so. */
#define LIBRARY_PATTERN "libLLVM[-.]*"
#define LOADER_CACHE "/etc/ld.so.cache"

struct search {
    struct arena *arena;
    const char *made; /* as made_libraries_folder */
    struct map seen;  /* the resolved paths of folders and libraries */
    unsigned callers_release;
    llvm_library_files found;
};

static const char *resolve(struct arena *arena, const char *path) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_format(arena, "%s", resolved) : NULL;
}

static string_vector folders_in_variable(struct arena *arena, const char *variable) {
    const char *value = getenv(variable);
    string_vector folders = split_at(arena, value ? value : "", ':');
    for (size_t i = 0; i < folders.count; i++)
        if (!*folders.items[i])
            folders.items[i] = ".";
    return folders;
}

static int by_name_newest_first(const void *left, const void *right) {
    return strverscmp(basename(*(const char *const *)right), basename(*(const char *const *)left));
}

static string_vector list_folder(struct arena *arena, const char *path, const char *pattern) {
    string_vector matches = {0};
    struct arena *scope = arena_child(arena);
    DIR *folder = open_folder(scope, path);
    if (!folder)
        return matches;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] == pattern[0] && fnmatch(pattern, entry->d_name, 0) == 0)
            VECTOR_PUSH(arena, &matches, arena_format(arena, "%s/%s", path, entry->d_name));
    arena_release(scope);
    VECTOR_SORT(&matches, by_name_newest_first);
    return matches;
}

const char *llvm_calling_driver(struct arena *arena) {
    const char *parent = resolve(arena, arena_format(arena, "/proc/%d/exe", getppid()));
    const char *name = parent ? basename(parent) : "";
    return strstr(name, "clang") || strstr(name, "flang") ? parent : NULL;
}

static void add_if_program(struct arena *arena, const char *path, string_vector *programs) {
    if (is_regular_file(path) && access(path, X_OK) == 0)
        VECTOR_PUSH(arena, programs, path);
}

static string_vector programs_called(struct arena *arena, const char *name) {
    string_vector folders = folders_in_variable(arena, "PATH");
    string_vector programs = {0};
    for (size_t i = 0; i < folders.count; i++)
        add_if_program(arena, arena_format(arena, "%s/%s", folders.items[i], name), &programs);
    return programs;
}

string_vector llvm_programs_on_path(struct arena *arena, const char *name) {
    string_vector folders = folders_in_variable(arena, "PATH");
    string_vector numbered = {0};
    struct map seen = {0}; /* /bin is often /usr/bin, and listing that takes a millisecond */
    for (size_t i = 0; i < folders.count; i++) {
        const char *resolved = resolve(arena, folders.items[i]);
        if (!resolved || !map_add(arena, &seen, bytes_of_string(resolved)))
            continue;
        string_vector matches =
            list_folder(arena, folders.items[i], arena_format(arena, "%s-[0-9]*", name));
        for (size_t m = 0; m < matches.count; m++)
            add_if_program(arena, matches.items[m], &numbered);
    }
    VECTOR_SORT(&numbered, by_name_newest_first);
    string_vector programs = programs_called(arena, name);
    strings_append(arena, &programs, numbered);
    return programs;
}

/* The resolved path, or NULL if it does not exist or has been seen before. */
static const char *first_visit(struct search *search, const char *path) {
    const char *resolved = resolve(search->arena, path);
    return resolved && map_add(search->arena, &search->seen, bytes_of_string(resolved)) ? resolved
                                                                                        : NULL;
}

/* The first number in the file's name. Debian's "libLLVM-15.so.1" is release 15. */
static unsigned release_in_name(const char *path) {
    const char *name = basename(path);
    return (unsigned)strtoul(name + strcspn(name, "0123456789"), NULL, 10);
}

unsigned llvm_library_release(const char *path) {
    char resolved[PATH_MAX];
    const char *const paths[] = {path, realpath(path, resolved) ? resolved : path};
    unsigned release = 0;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (fnmatch(LIBRARY_PATTERN, basename(paths[i]), 0) == 0)
            release = MAX(release, release_in_name(paths[i]));
    return release;
}

unsigned llvm_program_release(const char *path) {
    char resolved[PATH_MAX];
    if (!realpath(path, resolved))
        return 0;
    const char *suffix = strrchr(basename(resolved), '-');
    const char *folder = strstr(resolved, "/lib/llvm-");
    unsigned long release = suffix ? strtoul(suffix + 1, NULL, 10) : 0;
    return (unsigned)(release || !folder ? release
                                         : strtoul(folder + strlen("/lib/llvm-"), NULL, 10));
}

static void add_library(struct search *search, const char *path) {
    const char *resolved = strstr(basename(path), ".so") ? first_visit(search, path) : NULL;
    if (!resolved)
        return;
    /* The library finds its own dependencies through $ORIGIN, so a link is followed. */
    struct llvm_library_file file = {
        resolved, .release = MAX(release_in_name(path), release_in_name(resolved))};
    file.is_callers = file.release && file.release == search->callers_release;
    VECTOR_PUSH(search->arena, &search->found, file);
    struct llvm_library_file *place = &search->found.items[search->found.count - 1];
    for (; place > search->found.items && place[-1].release < file.release; place--)
        *place = place[-1];
    *place = file;
}

static void add_libraries_in(struct search *search, const char *folder) {
    string_vector paths = list_folder(search->arena, folder, LIBRARY_PATTERN);
    for (size_t i = 0; i < paths.count; i++)
        add_library(search, paths.items[i]);
}

static void search_folder(struct search *search, const char *parent, const char *name) {
    const char *folder = first_visit(search, arena_format(search->arena, "%s/%s", parent, name));
    if (!folder)
        return;
    add_libraries_in(search, folder);
    if (search->made)
        add_libraries_in(search, arena_format(search->arena, "%s%s", search->made, folder));
}

/* ROCm keeps its LLVM in a folder of its own. */
static void search_prefix(struct search *search, const char *prefix) {
    static const char *const FOLDERS[] = {"lib", "lib64", "lib/llvm/lib", "llvm/lib"};
    for (size_t i = 0; i < COUNT_OF(FOLDERS); i++)
        search_folder(search, prefix, FOLDERS[i]);
}

static void search_beside(struct search *search, const char *compiler) {
    struct arena *arena = search->arena;
    const char *resolved = compiler ? resolve(arena, compiler) : NULL;
    if (resolved)
        search_prefix(search, path_folder(arena, path_folder(arena, resolved)));
}

static void search_beside_each(struct search *search, string_vector compilers) {
    for (size_t i = 0; i < compilers.count; i++)
        search_beside(search, compilers.items[i]);
}

/* The loader cannot be asked for a pattern. Its cache lists each library's path as a C string. */
static void search_loader_cache(struct search *search) {
    struct job quiet = {.arena = search->arena};
    const struct input_file *cache = input_file_open(&quiet, LOADER_CACHE);
    struct bytes rest = cache ? cache->content : (struct bytes){0};
    for (const uint8_t *end; rest.size && (end = memchr(rest.data, '\0', rest.size));) {
        const char *text = (const char *)rest.data;
        if (*text == '/' && fnmatch(LIBRARY_PATTERN, basename(text), 0) == 0)
            add_library(search, text);
        rest = bytes_of(end + 1, rest.size - (size_t)(end + 1 - rest.data));
    }
}

/* Below this, amdgpu-make-libllvm repeats the path of an installation's folder. NULL without a
 * home.
 */
static const char *made_libraries_folder(struct arena *arena) {
    const char *base = getenv("XDG_DATA_HOME");
    const char *home = getenv("HOME");
    if (base && *base == '/')
        return arena_format(arena, "%s/amdgpu-objlink/libllvm", base);
    return home && *home == '/'
               ? arena_format(arena, "%s/.local/share/amdgpu-objlink/libllvm", home)
               : NULL;
}

/* A distribution keeps the libraries of all releases in one folder, which may not be beside clang.
 * So the place counts only if clang's path does not state its release. */
static void search_beside_caller(struct search *search) {
    const char *driver = llvm_calling_driver(search->arena);
    search->callers_release = driver ? llvm_program_release(driver) : 0;
    search_beside(search, driver);
    for (size_t i = 0; i < search->found.count && !search->callers_release; i++)
        search->found.items[i].is_callers = true;
}

llvm_library_files llvm_find_libraries(struct arena *arena) {
    struct search search = {.arena = arena, .made = made_libraries_folder(arena)};
    search_beside_caller(&search);
    const char *named = getenv("CLANG23");
    if (named && *named && !strchr(named, '/'))
        search_beside_each(&search, programs_called(arena, named));
    else
        search_beside(&search, named);
    search_beside_each(&search, llvm_programs_on_path(arena, "clang"));
    search_beside_each(&search, programs_called(arena, "amdclang"));
    search_beside_each(&search, programs_called(arena, "hipcc"));
    const char *rocm = getenv("ROCM_PATH");
    search_prefix(&search, rocm && *rocm ? rocm : "/opt/rocm");
    string_vector folders = folders_in_variable(arena, "LD_LIBRARY_PATH");
    for (size_t i = 0; i < folders.count; i++)
        search_folder(&search, folders.items[i], ".");
    search_loader_cache(&search);
    return search.found;
}
