#include "llvm/library.h"

#include "support/input_file.h"
#include "llvm/choice.h"

#include <dlfcn.h>

static bool may_be_new_enough(const struct llvm_library_file *file, unsigned least_major) {
    return file->release == 0 || file->release >= least_major;
}

/* Returns why the library cannot be used, or NULL if it can. */
static const char *load(struct arena *arena, const char *path, unsigned least_major,
                        struct llvm_library *library) {
    *library = (struct llvm_library){.handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL), .path = path};
    if (!library->handle) {
        const char *why = dlerror(); /* it starts with the file at fault, which may be another */
        const char *own = arena_format(arena, "%s: ", path);
        return arena_format(arena, "%s does not load: %s", path,
                            why + (starts_with(why, own) ? strlen(own) : 0));
    }
    void (*get_version)(unsigned *, unsigned *, unsigned *) =
        dlsym(library->handle, "LLVMGetVersion");
    if (!get_version)
        return arena_format(arena, "%s has no function LLVMGetVersion", path);
    get_version(&library->major, &library->minor, &library->patch);
    Dl_info place;
    if (dladdr(get_version, &place))
        library->path = place.dli_fname;
    if (library->major < least_major)
        return arena_format(arena, "%s is release %u", path, library->major);
    return NULL;
}

const char *llvm_locate(struct arena *arena, const char *path, unsigned least_major) {
    const char *chosen = llvm_chosen_by_user(path);
    if (chosen)
        return strchr(chosen, '/') && is_regular_file(chosen) ? chosen : NULL;
    llvm_library_files files = llvm_rank_libraries(arena, NULL, least_major, 0);
    return files.count && files.items[0].release ? files.items[0].path : NULL;
}

static bool open_chosen(struct job *job, const char *path, unsigned least_major,
                        const char *purpose, struct llvm_library *library) {
    const char *fault = load(job->arena, path, least_major, library);
    if (fault && !library->handle)
        return job_error(job, "%s needs libLLVM: %s", purpose, fault);
    return !fault ||
           job_error(job, "%s needs libLLVM %u or later, but %s", purpose, least_major, fault);
}

bool llvm_open(struct job *job, const char *path, unsigned least_major, const char *purpose,
               struct llvm_library *library) {
    if (llvm_chosen_by_user(path))
        return open_chosen(job, llvm_chosen_by_user(path), least_major, purpose, library);
    llvm_library_files files = llvm_find_libraries(job->arena);
    struct buffer faults = {.arena = job->arena};
    for (size_t i = 0; i < files.count; i++) {
        const struct llvm_library_file *file = &files.items[i];
        if (may_be_new_enough(file, least_major)) {
            const char *fault = load(job->arena, file->path, least_major, library);
            if (!fault)
                return true;
            buffer_printf(&faults, "\n  %s", fault);
        } else if (i == 0) {
            buffer_printf(&faults, "\n  the newest, %s, is release %u", file->path, file->release);
        }
    }
    return job_error(job,
                     "%s needs libLLVM %u or later, and none was found that can be used; put its "
                     "clang on PATH, or set " LLVM_LIBRARY_VARIABLE " to the library%s",
                     purpose, least_major, buffer_string(&faults));
}

void *llvm_function(struct job *job, const struct llvm_library *library, const char *name) {
    void *function = dlsym(library->handle, name);
    if (!function)
        job_error(job, "%s has no function %s", library->path, name);
    return function;
}

bool llvm_initialize_target(struct job *job, const struct llvm_library *library, const char *name) {
    static const char *const PARTS[] = {"TargetInfo", "Target", "TargetMC", "AsmPrinter",
                                        "AsmParser"};
    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        void (*initialize)(void) =
            dlsym(library->handle, arena_format(job->arena, "LLVMInitialize%s%s", name, PARTS[i]));
        if (!initialize)
            return job_error(job, "%s was built without the %s target", library->path, name);
        initialize();
    }
    return true;
}
