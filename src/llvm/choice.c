#include "llvm/choice.h"

#include <limits.h>

const char *llvm_chosen_by_user(const char *path) {
    const char *chosen = path ? path : getenv(LLVM_LIBRARY_VARIABLE);
    return chosen && *chosen ? chosen : NULL;
}

static unsigned distance(const struct llvm_library_file *file, unsigned producer) {
    if (file->release == 0)
        return UINT_MAX;
    return producer ? file->release - producer : UINT_MAX - file->release;
}

static bool is_better(const struct llvm_library_file *file, const struct llvm_library_file *other,
                      unsigned producer) {
    if (file->is_callers != other->is_callers)
        return file->is_callers;
    return distance(file, producer) < distance(other, producer);
}

llvm_library_files llvm_rank_libraries(struct arena *arena, const char *path, unsigned least,
                                       unsigned producer) {
    llvm_library_files ranked = {0};
    const char *chosen = llvm_chosen_by_user(path);
    if (chosen) {
        VECTOR_PUSH(arena, &ranked,
                    (struct llvm_library_file){chosen, .release = llvm_library_release(chosen)});
        return ranked;
    }
    llvm_library_files found = llvm_find_libraries(arena);
    for (size_t i = 0; i < found.count; i++) {
        const struct llvm_library_file *file = &found.items[i];
        if (file->release && file->release < least)
            continue;
        VECTOR_PUSH(arena, &ranked, *file);
        struct llvm_library_file *place = &ranked.items[ranked.count - 1];
        for (; place > ranked.items && is_better(file, place - 1, producer); place--)
            *place = place[-1];
        *place = *file;
    }
    return ranked;
}
