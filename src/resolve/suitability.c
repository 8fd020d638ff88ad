#include "resolve/suitability.h"

#include "amdgpu/abi/backend.h"
#include "amdgpu/abi/elf_abi.h"
#include "amdgpu/abi/target_id.h"
#include "format/file_kind.h"
#include "support/split.h"

struct wanted_target {
    struct target_name name;
    unsigned wave_size; /* 0 if any will do */
    const char *triple; /* which may name a family */
};

static const struct wanted_target ANY_TARGET = {{"", {FEATURE_ANY, FEATURE_ANY}}, 0, ""};

const struct object *read_device_bitcode(struct arena *arena, const struct member *member) {
    if (file_kind_of(member->content) != FILE_BITCODE)
        return NULL;
    const struct object *object =
        object_read_symbols(&(struct job){.arena = arena}, member->name, member->content);
    return object && triple_is_amdgpu(object->module->triple) ? object : NULL;
}

static struct wanted_target target_of_module(struct arena *arena,
                                             const struct bitcode_module *module) {
    struct wanted_target target = ANY_TARGET;
    target.triple = module->triple;
    target_name_parse(arena, module->processor, &target.name);
    string_vector features = split_at(arena, module->features, ',');
    for (size_t i = 0; i < features.count; i++)
        for (size_t feature = 0; *features.items[i] && feature < FEATURE_COUNT; feature++)
            if (strcmp(features.items[i] + 1, target_feature_name(feature)) == 0)
                target.name.features[feature] =
                    *features.items[i] == '+' ? FEATURE_ON : FEATURE_OFF;
    const struct processor *processor = processor_by_name(bytes_of_string(target.name.processor));
    target.wave_size = processor ? backend_wave_size(processor->family, module->features) : 0;
    return target;
}

static bool read_target_of_object(struct arena *arena, const struct member *member,
                                  struct wanted_target *result) {
    Elf64_Ehdr header;
    if (member->content.size < sizeof header)
        return false;
    memcpy(&header, member->content.data, sizeof header);
    struct target target = target_of_header(&header);
    *result = ANY_TARGET;
    return target.processor && target_name_parse(arena, target_id(arena, &target), &result->name);
}

/* False if it is not for AMDGPU. */
static bool read_target(struct arena *arena, const struct member *member,
                        struct wanted_target *target) {
    if (elf_machine_of(member->content) == AMDGPU_MACHINE)
        return read_target_of_object(arena, member, target);
    const struct object *object = read_device_bitcode(arena, member);
    if (object)
        *target = target_of_module(arena, object->module);
    return object;
}

const struct wanted_target *target_wanted_by(struct arena *arena, const char *asked,
                                             member_vector required) {
    struct wanted_target *wanted = ARENA_NEW(arena, struct wanted_target);
    *wanted = ANY_TARGET;
    struct wanted_target next = ANY_TARGET;
    for (size_t i = 0; i < required.count; i++)
        if (read_target(arena, required.items[i], &next) &&
            target_name_narrow(&wanted->name, &next.name) && !wanted->wave_size)
            wanted->wave_size = next.wave_size;
    if (asked && target_name_parse(arena, asked, &next.name))
        target_name_narrow(&wanted->name, &next.name);
    return wanted;
}

bool member_suits(struct arena *arena, const struct wanted_target *wanted,
                  const struct member *member) {
    struct wanted_target own;
    return read_target(arena, member, &own) && target_name_narrow(&own.name, &wanted->name) &&
           triple_covers_processor(arena, own.triple, wanted->name.processor) &&
           (!own.wave_size || !wanted->wave_size || own.wave_size == wanted->wave_size);
}
