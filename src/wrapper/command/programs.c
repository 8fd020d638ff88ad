#include "wrapper/command/programs.h"

#include "support/input_file.h"
#include "llvm/installation.h"

#include <limits.h>
#include <unistd.h>

enum { OLDEST_CLANG = 20 };

static bool is_program(const char *path) {
    return is_regular_file(path) && access(path, X_OK) == 0;
}

static void add_if_found(struct arena *arena, const char *folder, const char *name,
                         string_vector *found) {
    const char *path = arena_format(arena, "%s/%s", folder, name);
    if (is_program(path))
        VECTOR_PUSH(arena, found, path);
}

/* A copy of this program may be called clang-linker-wrapper, and have handed its link over. */
const char *calling_compiler(struct arena *arena) {
    const char *driver = llvm_calling_driver(arena);
    return driver && !strstr(basename(driver), "wrapper") ? driver : NULL;
}

static bool is_this_program(const char *path) {
    char resolved[PATH_MAX];
    char self[PATH_MAX];
    return realpath(path, resolved) &&
           (strcmp(basename(resolved), "amdgpu-link-wrapper") == 0 ||
            (realpath("/proc/self/exe", self) && strcmp(resolved, self) == 0));
}

/* One of an older release cannot read what the compiler writes. */
const char *find_stock_wrapper(struct arena *arena) {
    const char *name = "clang-linker-wrapper";
    const char *compiler = calling_compiler(arena);
    if (!compiler)
        return NULL;
    string_vector found = {0};
    add_if_found(arena, path_folder(arena, compiler), name, &found);
    strings_append(arena, &found, llvm_programs_on_path(arena, name));
    for (size_t i = 0; i < found.count; i++) {
        unsigned release = llvm_program_release(found.items[i]);
        if (!is_this_program(found.items[i]) &&
            (!release || release >= llvm_program_release(compiler)))
            return found.items[i];
    }
    return NULL;
}

static string_vector search(struct arena *arena, const char *name) {
    string_vector found = {0};
    const char *driver = calling_compiler(arena);
    char self[PATH_MAX];
    if (driver)
        add_if_found(arena, path_folder(arena, driver), name, &found);
    if (driver && starts_with(basename(driver), name))
        VECTOR_PUSH(arena, &found, driver);
    if (realpath("/proc/self/exe", self))
        add_if_found(arena, path_folder(arena, self), name, &found);
    strings_append(arena, &found, llvm_programs_on_path(arena, name));
    return found;
}

/* A system's default clang is often years old, and conda's comes without linkers. The one that has
 * called us is never too old. */
static bool is_suitable(struct arena *arena, const char *clang, const char *helper) {
    char resolved[PATH_MAX];
    unsigned release = llvm_program_release(clang);
    if (release == 0 || !realpath(clang, resolved))
        return true;
    const char *caller = calling_compiler(arena);
    return (release >= OLDEST_CLANG || (caller && release == llvm_program_release(caller))) &&
           (!helper ||
            is_program(arena_format(arena, "%s/%s", path_folder(arena, resolved), helper)));
}

const char *find_clang(struct arena *arena, const struct wrapper_options *options,
                       const char *helper) {
    if (options->clang_path)
        return options->clang_path;
    string_vector found = search(arena, "clang");
    for (size_t i = 0; i < found.count; i++)
        if (is_suitable(arena, found.items[i], helper))
            return found.items[i];
    return found.count ? found.items[0] : "clang";
}

const char *find_fatbinary(struct arena *arena, const struct wrapper_options *options) {
    string_vector found = {0};
    if (options->cuda_path)
        add_if_found(arena, options->cuda_path, "bin/fatbinary", &found);
    strings_append(arena, &found, llvm_programs_on_path(arena, "fatbinary"));
    if (!options->cuda_path) /* where clang looks too */
        add_if_found(arena, "/usr/local/cuda", "bin/fatbinary", &found);
    return found.count ? found.items[0] : "fatbinary";
}

/* GNU objcopy takes the same options. */
const char *find_objcopy(struct arena *arena) {
    string_vector found = search(arena, "llvm-objcopy");
    strings_append(arena, &found, llvm_programs_on_path(arena, "objcopy"));
    return found.count ? found.items[0] : "llvm-objcopy";
}

/* Some systems make "ld" a link to another linker. */
bool linker_is(const char *path, const char *name) {
    char resolved[PATH_MAX];
    return strstr(basename(path), name) ||
           (realpath(path, resolved) && strstr(basename(resolved), name));
}
