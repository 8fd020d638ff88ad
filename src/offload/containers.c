#include "offload/containers.h"

#include "format/bitcode.h"
#include "format/elf_file.h"
#include "offload/bundle.h"
#include "offload/kpack.h"

struct walk {
    struct job *job;
    const char *name;
    unsigned sections;
    contained_vector *entries;
};

static void add_bundle_entry(const struct walk *walk, enum container_form form, const char *label,
                             const char *id, struct bytes content) {
    struct bundle_target target = bundle_id_parse(walk->job->arena, id);
    struct offload_image image = {IMAGE_NONE, target.is_hip ? OFFLOAD_HIP : OFFLOAD_NONE,
                                  target.triple, target.arch, .content = content};
    VECTOR_PUSH(walk->job->arena, walk->entries,
                (struct contained){form, label, id, target.is_host, image});
}

static bool open_bundles(const struct walk *walk, struct bytes content) {
    bundle_entry_vector entries = {0};
    if (!bundle_read(walk->job, walk->name, content, &entries))
        return false;
    bool several = entries.count && entries.items[entries.count - 1].bundle > 0;
    for (size_t i = 0; i < entries.count; i++) {
        const struct bundle_entry *entry = &entries.items[i];
        const char *label = several
                                ? arena_format(walk->job->arena, "%zu:%s", entry->bundle, entry->id)
                                : entry->id;
        add_bundle_entry(walk, IN_BUNDLE, label, entry->id, entry->content);
    }
    return true;
}

static bool open_offload_binaries(const struct walk *walk, struct bytes content) {
    struct arena *arena = walk->job->arena;
    offload_image_vector images = {0};
    if (!offload_binary_read(walk->job, walk->name, content, &images))
        return false;
    for (size_t i = 0; i < images.count; i++) {
        const struct offload_image *image = &images.items[i];
        const char *id = arena_format(arena, "%s-%s--%s", offload_kind_name(image->offload_kind),
                                      image->triple, image->arch);
        VECTOR_PUSH(arena, walk->entries,
                    (struct contained){IN_OFFLOAD_BINARY, id, id, .image = *image});
    }
    return true;
}

typedef bool kpack_reader(struct job *, const char *, struct bytes, kpack_entry_vector *);

static bool open_kpack(const struct walk *walk, kpack_reader *read_entries, struct bytes content) {
    struct arena *arena = walk->job->arena;
    kpack_entry_vector entries = {0};
    if (!read_entries(walk->job, walk->name, content, &entries))
        return false;
    for (size_t i = 0; i < entries.count; i++) {
        const struct kpack_entry *entry = &entries.items[i];
        add_bundle_entry(walk, IN_KPACK, arena_format(arena, "%s:%s", entry->owner, entry->arch),
                         arena_format(arena, "hip-amdgcn-amd-amdhsa--%s", entry->arch),
                         entry->content);
    }
    return true;
}

/* The size of the AMDGPU ELF file at the start of `rest`; 0 if the bytes only begin like one. */
static uint64_t embedded_size(struct bytes rest) {
    Elf64_Ehdr header;
    if (rest.size < sizeof header || elf_machine_of(rest) != EM_AMDGPU)
        return 0;
    memcpy(&header, rest.data, sizeof header);
    uint64_t table_size = header.e_shnum * sizeof(Elf64_Shdr);
    if (header.e_ehsize != sizeof header || header.e_shentsize != sizeof(Elf64_Shdr) ||
        header.e_shstrndx >= header.e_shnum || !range_fits(header.e_shoff, table_size, rest.size))
        return 0;
    uint64_t size = header.e_shoff + table_size;
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section;
        memcpy(&section, rest.data + header.e_shoff + i * sizeof section, sizeof section);
        if (section.sh_type != SHT_NOBITS &&
            range_fits(section.sh_offset, section.sh_size, rest.size))
            size = MAX(size, section.sh_offset + section.sh_size);
    }
    return size;
}

static void search_data(const struct walk *walk, const char *place, struct bytes data) {
    struct arena *arena = walk->job->arena;
    for (size_t at = 0; walk->sections & SECTIONS_OF_DATA && at < data.size;) {
        const uint8_t *start = memmem(data.data + at, data.size - at, ELFMAG, SELFMAG);
        if (!start)
            return;
        at = (size_t)(start - data.data);
        struct bytes found = bytes_of(start, embedded_size(bytes_of(start, data.size - at)));
        if (found.size)
            VECTOR_PUSH(arena, walk->entries,
                        (struct contained){AMONG_DATA, arena_format(arena, "%s+0x%zx", place, at),
                                           "", .image = {.triple = "", "", found}});
        at += MAX(found.size, SELFMAG);
    }
}

/* Under a longer name, an allocated section holds the finished images of an earlier -r link. */
static bool awaits_link(const struct elf_section *section) {
    return strcmp(section->name, OFFLOAD_SECTION) == 0 ||
           (section->type == OFFLOAD_SECTION_TYPE && !(section->flags & SHF_ALLOC));
}

static bool open_section(const struct walk *walk, const struct elf_section *section) {
    bool wants_units = walk->sections & SECTIONS_TO_LINK;
    bool wants_images = walk->sections & SECTIONS_OF_IMAGES;
    if (awaits_link(section))
        return !wants_units || open_offload_binaries(walk, section->content);
    if (starts_with(section->name, OFFLOAD_SECTION))
        return !wants_images || open_offload_binaries(walk, section->content);
    if (strcmp(section->name, BUNDLE_SECTION) == 0)
        return !wants_images || open_bundles(walk, section->content);
    if (strcmp(section->name, KPACK_REFERENCE_SECTION) == 0)
        return !(walk->sections & SECTIONS_THAT_REFER) ||
               open_kpack(walk, kpack_follow, section->content);
    if (wants_units && starts_with(section->name, BUNDLE_MAGIC)) {
        const char *id = section->name + strlen(BUNDLE_MAGIC);
        add_bundle_entry(walk, IN_OWN_SECTION, id, id, section->content);
    } else if ((section->flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC) {
        search_data(walk, section->name, section->content);
    }
    return true;
}

static bool open_host_elf(const struct walk *walk, struct bytes content) {
    struct elf_file host;
    if (!elf_read(walk->job, walk->name, content, &host))
        return false;
    if (host.section_count == 0)
        search_data(walk, "", content);
    uint64_t covered = 0;
    for (uint32_t i = 1; i < host.section_count; i++) {
        covered += host.sections[i].content.size;
        if (covered > content.size) /* else a small file could stand for any amount of work */
            return elf_damaged(walk->job, &host, "its sections overlap");
        if (!open_section(walk, &host.sections[i]))
            return false;
    }
    return true;
}

static bool open_host_bitcode(const struct walk *walk, struct bytes content) {
    struct bitcode_module module;
    if (!bitcode_read(walk->job, walk->name, content, &module))
        return false;
    for (size_t i = 0; i < module.offloading.count; i++)
        if (!open_offload_binaries(walk, module.offloading.items[i]))
            return false;
    return true;
}

bool open_containers(struct job *job, const char *name, struct bytes content, unsigned sections,
                     contained_vector *entries) {
    const struct walk walk = {job, name, sections, entries};
    switch (file_kind_of(content)) {
    case FILE_ELF:
        return open_host_elf(&walk, content);
    case FILE_BITCODE:
        return !(sections & SECTIONS_TO_LINK) || open_host_bitcode(&walk, content);
    case FILE_BUNDLE:
        return open_bundles(&walk, content);
    case FILE_OFFLOAD_BINARY:
        return open_offload_binaries(&walk, content);
    default:
        return !bytes_start_with(content, KPACK_MAGIC) || open_kpack(&walk, kpack_read, content);
    }
}
