#include "amdgpu/abi/target_id.h"

#include "format/subarch.h"
#include "support/buffer.h"

/* Later compilers write "amdgpu" and a subarchitecture for "amdgcn". */
bool triple_is_amdgpu(const char *triple) {
    return starts_with(triple, "amdgcn") || starts_with(triple, "amdgpu");
}

bool triple_covers_processor(struct arena *arena, const char *triple, const char *name) {
    struct bytes subarch = triple_subarch(triple);
    const struct processor *processor = processor_by_name(bytes_of_string(name));
    if (subarch.size == 0 || !processor || strcmp(subarch_processor(arena, triple), name) == 0)
        return true;
    const char *family = processor->family->subarch;
    return family && bytes_equal(subarch, bytes_of_string(family));
}

static bool parse_feature(struct bytes text, struct target_name *name) {
    for (size_t i = 0; i < FEATURE_COUNT; i++) {
        const char *feature = target_feature_name(i);
        if (text.size != strlen(feature) + 1 || !bytes_start_with(text, feature) ||
            name->features[i] != FEATURE_ANY)
            continue;
        uint8_t sign = text.data[text.size - 1];
        name->features[i] = sign == '+' ? FEATURE_ON : FEATURE_OFF;
        return sign == '+' || sign == '-';
    }
    return false;
}

bool target_name_parse(struct arena *arena, const char *id, struct target_name *name) {
    size_t length = strcspn(id, ":");
    name->processor = arena_copy(arena, id, length);
    if (strcmp(name->processor, "generic") == 0 || strcmp(name->processor, "generic-hsa") == 0)
        name->processor = "";
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        name->features[i] = FEATURE_ANY;
    for (const char *rest = id + length; *rest; rest += length) {
        length = strcspn(++rest, ":");
        if (!parse_feature(bytes_of(rest, length), name))
            return false;
    }
    return true;
}

const char *target_name_id(struct arena *arena, const struct target_name *name) {
    struct buffer id = {.arena = arena};
    buffer_puts(&id, name->processor);
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        if (name->features[i] >= FEATURE_OFF)
            buffer_printf(&id, ":%s%c", target_feature_name(i), feature_sign(name->features[i]));
    return buffer_string(&id);
}

const char *target_name_features(struct arena *arena, const struct target_name *name) {
    struct buffer list = {.arena = arena};
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        if (name->features[i] >= FEATURE_OFF)
            buffer_printf(&list, "%s%c%s", list.size ? "," : "", feature_sign(name->features[i]),
                          target_feature_name(i));
    return buffer_string(&list);
}

bool target_name_narrow(struct target_name *name, const struct target_name *other) {
    struct target_name both = *name;
    if (!*both.processor)
        both.processor = other->processor;
    else if (*other->processor && strcmp(both.processor, other->processor) != 0)
        return false;
    for (size_t i = 0; i < FEATURE_COUNT; i++) {
        if (both.features[i] < FEATURE_OFF)
            both.features[i] = other->features[i];
        else if (other->features[i] >= FEATURE_OFF && other->features[i] != both.features[i])
            return false;
    }
    *name = both;
    return true;
}

bool target_name_equal(const struct target_name *a, const struct target_name *b) {
    return strcmp(a->processor, b->processor) == 0 &&
           memcmp(a->features, b->features, sizeof a->features) == 0;
}
