#include "amdgpu/abi/backend.h"

#include "amdgpu/abi/descriptor.h"
#include "amdgpu/abi/elf_abi.h"
#include "support/buffer.h"
#include "support/split.h"

static bool is_one_of(struct bytes name, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (bytes_equal(name, bytes_of_string(names[i])))
            return true;
    return false;
}

string_vector backend_options(struct arena *arena, const string_vector *words) {
    static const char *const DROPPED[] = {
        BACKEND_OBJECT_LINKING,
        "amdgpu-internalize-symbols", /* the older HIP driver passes it in every link */
        "amdgpu-link-time-closed-world",
    };
    string_vector options = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *name = words->items[i] + strspn(words->items[i], "-");
        if (!is_one_of(bytes_of(name, strcspn(name, "=")), DROPPED, COUNT_OF(DROPPED)))
            VECTOR_PUSH(arena, &options, words->items[i]);
    }
    return options;
}

bool backend_option_is_on(const string_vector *words, const char *name) {
    static const char *const OFF[] = {"=0", "=false", "=False", "=FALSE"};
    bool is_on = false;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i] + strspn(words->items[i], "-");
        size_t length = strcspn(word, "=");
        if (is_one_of(bytes_of(word, length), &name, 1))
            is_on = !is_one_of(bytes_of_string(word + length), OFF, COUNT_OF(OFF));
    }
    return is_on;
}

unsigned backend_wave_size(const struct family *family, const char *features) {
    return strstr(features, "+wavefrontsize64") ? 64 : family->wave_size;
}

const char *backend_join_features(struct arena *arena, const char *first, const char *second) {
    return arena_format(arena, "%s%s%s", first, *first && *second ? "," : "", second);
}

const char *backend_shared_features(struct arena *arena, const char *features) {
    static const char *const SHARED[] = {"wavefrontsize32", "wavefrontsize64", "cumode"};
    struct buffer list = {.arena = arena};
    string_vector all = split_at(arena, features, ',');
    for (size_t i = 0; i < all.count; i++) {
        const char *feature = all.items[i]; /* a sign and a name */
        if (*feature && is_one_of(bytes_of_string(feature + 1), SHARED, COUNT_OF(SHARED)))
            buffer_printf(&list, "%s%s", list.size ? "," : "", feature);
    }
    return buffer_string(&list);
}

bool backend_is_cu_mode(const char *features) {
    return strstr(features, "+cumode");
}

const char *backend_without_cu_mode(struct arena *arena, const char *features) {
    if (!backend_is_cu_mode(features))
        return features;
    string_vector all = split_at(arena, features, ',');
    const char *rest = "";
    for (size_t i = 0; i < all.count; i++)
        if (!backend_is_cu_mode(all.items[i]))
            rest = backend_join_features(arena, rest, all.items[i]);
    return rest;
}

const char *backend_wave_feature(struct arena *arena, const struct elf_file *object) {
    struct elf_symbols symbols;
    if (!elf_read_symbols(&(struct job){.arena = arena}, object, SHT_SYMTAB, &symbols))
        return NULL;
    for (uint32_t i = 1; i < symbols.count; i++) {
        struct bytes content;
        struct descriptor descriptor;
        if (!ends_with(elf_symbol_name(&symbols, i), AMDGPU_DESCRIPTOR_SUFFIX) ||
            !bytes_slice(object->sections[elf_symbol_section(&symbols, i)].content,
                         symbols.items[i].st_value, DESCRIPTOR_SIZE, &content))
            continue;
        memcpy(descriptor.bytes, content.data, DESCRIPTOR_SIZE);
        return descriptor_get(&descriptor, KD_WAVE32) ? "+wavefrontsize32" : "+wavefrontsize64";
    }
    return NULL;
}
