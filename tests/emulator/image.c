/* The constants are from LLVM's AMDGPUUsage, "ELF Code Object". */
#include "image.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { AMDGPU_MACHINE = 224, HSA_ABI = 64, METADATA_NOTE = 32, PAGE = 4096 };
enum { ABS32_LO = 1, ABS32_HI = 2, ABS64 = 3, ABS32 = 6, RELATIVE64 = 13 };

/* The compiler widens a load as far as its alignment shows that to be safe. */
enum { WIDEST_LOAD = 64 };

static const struct processor PROCESSORS[] = {
    {"gfx90a", 0x3f, 9, .has_agprs = true},
    {"gfx942", 0x4c, 9, .has_agprs = true, .has_architected_scratch = true},
    {"gfx1100", 0x41, 11, .has_architected_scratch = true},
};

static const struct processor *processor_of(const GElf_Ehdr *header) {
    for (size_t i = 0; i < COUNT_OF(PROCESSORS); i++)
        if (PROCESSORS[i].machine == (header->e_flags & 0xff))
            return &PROCESSORS[i];
    fail(USAGE, "only gfx90a, gfx942 and gfx1100 can be run");
}

static bool next_segment(const struct image *image, int *index, GElf_Phdr *segment) {
    while (gelf_getphdr(image->elf, (*index)++, segment))
        if (segment->p_type == PT_LOAD)
            return true;
    return false;
}

static void load_segments(struct image *image) {
    size_t file_size;
    const char *file = elf_rawfile(image->elf, &file_size);
    GElf_Phdr segment;
    uint64_t alignment = PAGE;
    for (int i = 0; next_segment(image, &i, &segment);)
        alignment = MAX(alignment, segment.p_align);
    /* The image lies across a multiple of 4 GiB, so the high halves of its addresses differ. */
    image->base = (UINT64_C(1) << 46) - alignment;
    for (int i = 0; next_segment(image, &i, &segment);) {
        if (segment.p_filesz > segment.p_memsz || segment.p_offset > file_size ||
            segment.p_filesz > file_size - segment.p_offset)
            fail(FAULT, "a segment lies outside the file");
        unsigned permissions =
            READ | (segment.p_flags & PF_W ? WRITE : 0) | (segment.p_flags & PF_X ? EXECUTE : 0);
        uint64_t end = round_up(segment.p_vaddr + segment.p_memsz, WIDEST_LOAD);
        struct region *region = memory_map(image->memory, image->base + segment.p_vaddr,
                                           end - segment.p_vaddr, permissions);
        memcpy(region->bytes, file + segment.p_offset, segment.p_filesz);
        image->size = MAX(image->size, end);
    }
}

struct table {
    Elf_Scn *section;
    GElf_Shdr header;
    Elf_Data *data;
};

static bool next_table(const struct image *image, unsigned type, struct table *table) {
    while ((table->section = elf_nextscn(image->elf, table->section)))
        if (gelf_getshdr(table->section, &table->header) && table->header.sh_type == type)
            return (table->data = elf_getdata(table->section, NULL)) != NULL;
    return false;
}

static struct symbol symbol_of(const struct image *image, const struct table *table,
                               const GElf_Sym *entry) {
    const char *name = elf_strptr(image->elf, table->header.sh_link, entry->st_name);
    return (struct symbol){name ? name : "", image->base + entry->st_value, entry->st_size,
                           GELF_ST_TYPE(entry->st_info) == STT_FUNC};
}

static uint64_t relocation_target(const struct image *image, const GElf_Rela *relocation) {
    if (GELF_R_TYPE(relocation->r_info) == RELATIVE64)
        return image->base;
    struct table symbols = {0};
    GElf_Sym entry;
    if (!next_table(image, SHT_DYNSYM, &symbols) ||
        !gelf_getsym(symbols.data, (int)GELF_R_SYM(relocation->r_info), &entry))
        fail(FAULT, "a relocation names no dynamic symbol");
    struct symbol symbol = symbol_of(image, &symbols, &entry);
    /* ROCr looks for a symbol without a type among those that the host has defined. */
    unsigned type = GELF_ST_TYPE(entry.st_info);
    if (entry.st_shndx == SHN_UNDEF || (type != STT_OBJECT && type != STT_FUNC))
        fail(FAULT, "the loader cannot resolve %s", symbol.name);
    return symbol.address;
}

static void relocate(const struct image *image, const GElf_Rela *relocation) {
    uint64_t type = GELF_R_TYPE(relocation->r_info);
    size_t size = type == ABS64 || type == RELATIVE64 ? 8 : 4;
    if (size == 4 && type != ABS32_LO && type != ABS32_HI && type != ABS32)
        fail(FAULT, "the loader does not know relocation type %" PRIu64, type);
    uint64_t value = relocation_target(image, relocation) + (uint64_t)relocation->r_addend;
    value >>= type == ABS32_HI ? 32 : 0;
    uint8_t *place = memory_find(image->memory, image->base + relocation->r_offset, size, HOST);
    if (!place)
        fail(FAULT, "a relocation lies outside the segments");
    memcpy(place, &value, size);
}

static void read_metadata(struct image *image, const struct table *notes) {
    const char *bytes = notes->data->d_buf;
    GElf_Nhdr note;
    size_t name, body;
    for (size_t at = 0; (at = gelf_getnote(notes->data, at, &note, &name, &body));) {
        if (note.n_type != METADATA_NOTE || strncmp(bytes + name, "AMDGPU", note.n_namesz) != 0)
            continue;
        if (image->metadata.zone)
            fail(FAULT, "the image has two metadata notes");
        if (msgpack_unpack_next(&image->metadata, bytes + body, note.n_descsz, NULL) <= 0)
            fail(FAULT, "the metadata is not MessagePack");
        image->kernels = metadata_array(&image->metadata.data, "amdhsa.kernels");
    }
}

void image_load(struct image *image, const char *path, struct memory *memory) {
    int file = open(path, O_RDONLY);
    if (file < 0)
        fail(USAGE, "cannot open %s: %s", path, strerror(errno));
    elf_version(EV_CURRENT);
    *image = (struct image){memory, .elf = elf_begin(file, ELF_C_READ_MMAP, NULL)};
    GElf_Ehdr header;
    if (!gelf_getehdr(image->elf, &header) || header.e_machine != AMDGPU_MACHINE ||
        header.e_type != ET_DYN || header.e_ident[EI_OSABI] != HSA_ABI)
        fail(FAULT, "%s is not a code object", path);
    image->processor = processor_of(&header);
    load_segments(image);
    close(file);
    GElf_Rela relocation;
    for (struct table table = {0}; next_table(image, SHT_RELA, &table);)
        for (int i = 0; gelf_getrela(table.data, i, &relocation); i++)
            relocate(image, &relocation);
    for (struct table table = {0}; next_table(image, SHT_NOTE, &table);)
        read_metadata(image, &table);
}

void image_close(struct image *image) {
    msgpack_unpacked_destroy(&image->metadata);
    elf_end(image->elf);
}

bool image_next_export(const struct image *image, int *index, struct symbol *symbol) {
    struct table table = {0};
    if (!next_table(image, SHT_DYNSYM, &table))
        return false;
    for (GElf_Sym entry; gelf_getsym(table.data, (*index)++, &entry);)
        if (entry.st_shndx != SHN_UNDEF && GELF_ST_BIND(entry.st_info) != STB_LOCAL) {
            *symbol = symbol_of(image, &table, &entry);
            return true;
        }
    return false;
}

bool image_find(const struct image *image, const char *name, struct symbol *symbol) {
    for (int index = 0; image_next_export(image, &index, symbol);)
        if (equal(symbol->name, name))
            return true;
    return false;
}

struct symbol image_require(const struct image *image, const char *name) {
    struct symbol symbol;
    if (!image_find(image, name, &symbol))
        fail(FAULT, "the image does not export %s", name);
    return symbol;
}

uint8_t *image_bytes_of(const struct image *image, struct symbol symbol) {
    uint8_t *bytes = memory_find(image->memory, symbol.address, symbol.size, HOST);
    if (!bytes)
        fail(FAULT, "%s lies outside the segments", symbol.name);
    return bytes;
}

struct symbol image_function_at(const struct image *image, uint64_t address) {
    GElf_Sym entry;
    for (struct table table = {0}; next_table(image, SHT_SYMTAB, &table);)
        for (int i = 0; gelf_getsym(table.data, i, &entry); i++) {
            struct symbol symbol = symbol_of(image, &table, &entry);
            if (symbol.is_function && address - symbol.address < symbol.size)
                return symbol;
        }
    return (struct symbol){"?", .address = image->base};
}

static msgpack_object value_of(const msgpack_object *map, const char *key) {
    for (size_t i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++) {
        const msgpack_object *name = &map->via.map.ptr[i].key;
        if (name->type == MSGPACK_OBJECT_STR && name->via.str.size == strlen(key) &&
            memcmp(name->via.str.ptr, key, name->via.str.size) == 0)
            return map->via.map.ptr[i].val;
    }
    return (msgpack_object){.type = MSGPACK_OBJECT_NIL};
}

uint64_t metadata_number(const msgpack_object *map, const char *key) {
    msgpack_object value = value_of(map, key);
    if (value.type == MSGPACK_OBJECT_BOOLEAN)
        return value.via.boolean;
    return value.type == MSGPACK_OBJECT_POSITIVE_INTEGER ? value.via.u64 : 0;
}

msgpack_object_array metadata_array(const msgpack_object *map, const char *key) {
    msgpack_object value = value_of(map, key);
    return value.type == MSGPACK_OBJECT_ARRAY ? value.via.array : (msgpack_object_array){0};
}

char *metadata_text(const msgpack_object *map, const char *key) {
    msgpack_object value = value_of(map, key);
    return value.type == MSGPACK_OBJECT_STR ? copy_text(value.via.str.ptr, value.via.str.size)
                                            : copy_text("", 0);
}
