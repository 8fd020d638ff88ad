#include "wrapper/host/relocatable.h"

#include "format/elf_file.h"
#include "offload/bundle.h"
#include "offload/offload_binary.h"
#include "support/input_file.h"
#include "support/map.h"
#include "support/output_file.h"
#include "wrapper/command/programs.h"
#include "wrapper/registration/entry_format.h"
#include "wrapper/scan/older_driver.h"

#include <inttypes.h>

static const char *const ENTRY_SECTIONS[] = {ENTRY_SECTION, EARLY_HIP_ENTRY_SECTION};

static void add_renaming(struct arena *arena, const char *option, const char *prefix,
                         const char *name, uint64_t hash, string_vector *command) {
    VECTOR_PUSH(
        arena, command,
        arena_format(arena, "%s=%s%s=%s%s_%016" PRIx64, option, prefix, name, prefix, name, hash));
}

/* The device code goes, and the entries get a section name that no other object has. */
static string_vector list_edits(struct arena *arena, const char *path, uint64_t hash) {
    string_vector command = {0};
    VECTOR_PUSH(arena, &command, find_objcopy(arena));
    VECTOR_PUSH(arena, &command, "--wildcard");
    VECTOR_PUSH(arena, &command, "--remove-section=" OFFLOAD_SECTION);
    VECTOR_PUSH(arena, &command, "--remove-section=" BUNDLE_MAGIC "*");
    VECTOR_PUSH(arena, &command, "--localize-symbol=" FATBIN_SYMBOL "*");
    VECTOR_PUSH(arena, &command, "--localize-symbol=" HANDLE_SYMBOL "*");
    for (size_t i = 0; i < COUNT_OF(ENTRY_SECTIONS); i++) {
        add_renaming(arena, "--rename-section", "", ENTRY_SECTIONS[i], hash, &command);
        add_renaming(arena, "--redefine-sym", "__start_", ENTRY_SECTIONS[i], hash, &command);
        add_renaming(arena, "--redefine-sym", "__stop_", ENTRY_SECTIONS[i], hash, &command);
    }
    VECTOR_PUSH(arena, &command, path);
    return command;
}

static bool holds_entries(const struct elf_section *section) {
    for (size_t i = 0; i < COUNT_OF(ENTRY_SECTIONS); i++)
        if (starts_with(section->name, ENTRY_SECTIONS[i]))
            return true;
    return false;
}

/* Only __start_ and __stop_ symbols refer to the entries, which does not keep them under ld.lld's
 * --gc-sections. SHF_GNU_RETAIN does, but llvm-objcopy cannot set it. */
static bool retain_entries(struct job *job, const char *path) {
    const struct input_file *output = input_file_open(job, path);
    struct elf_file file;
    if (!output || !elf_read(job, path, output->content, &file))
        return false;
    uint8_t *edited = (uint8_t *)arena_copy(job->arena, file.content.data, file.content.size);
    for (size_t i = 0; i < file.section_count; i++)
        if (holds_entries(&file.sections[i]))
            store64(edited + file.header.e_shoff + i * sizeof(Elf64_Shdr) +
                        offsetof(Elf64_Shdr, sh_flags),
                    file.sections[i].flags | SHF_GNU_RETAIN);
    if (edited[EI_OSABI] == ELFOSABI_NONE) /* GNU ld reads the flag only under its own ABI */
        edited[EI_OSABI] = ELFOSABI_GNU;
    return output_file_save(job, path, bytes_of(edited, file.content.size), OUTPUT_PLAIN);
}

bool seal_relocatable_output(struct job *job, const struct wrapper *wrapper) {
    const char *path = wrapper->host.output;
    struct bytes object;
    if (!workspace_read(job, wrapper->workspace, wrapper->options.linker_path, path, &object))
        return false;
    string_vector command = list_edits(job->arena, path, hash_bytes(object));
    return workspace_run(job, wrapper->workspace, &command) == 0 &&
           (wrapper->options.dry_run || retain_entries(job, path));
}
