#include "lto/dwarf/describe.h"

#include "amdgpu/abi/elf_abi.h"
#include "lto/dwarf/reader.h"
#include "lto/protocol/placeholder.h"

struct cursor cursor_in(struct reader *reader, enum dwarf_section section, uint64_t offset) {
    return (struct cursor){reader->sections[section]->header.content, offset, &reader->failed};
}

struct address take_address(struct reader *reader, enum dwarf_section section,
                            struct cursor *cursor, size_t size) {
    const relocation_vector *all = &reader->sections[section]->relocations;
    uint64_t at = cursor->at;
    size_t index = elf_first_relocation_from((struct elf_relocations){all->items, all->count}, at);
    struct address address = {.offset = take_fixed(cursor, size)};
    if (index == all->count || all->items[index].r_offset != at)
        return address;
    return (struct address){(uint32_t)ELF64_R_SYM(all->items[index].r_info),
                            (uint64_t)all->items[index].r_addend};
}

uint64_t take_offset(struct reader *reader, enum dwarf_section section, struct cursor *cursor) {
    struct address place = take_address(reader, section, cursor, OFFSET_SIZE);
    return reader->object->symbols.items[place.symbol].entry.st_value + place.offset;
}

struct address indexed_address(struct reader *reader, uint64_t index) {
    struct cursor cursor =
        cursor_in(reader, DWARF_ADDR, reader->unit.tables[DWARF_ADDR] + index * ADDRESS_SIZE);
    return take_address(reader, DWARF_ADDR, &cursor, ADDRESS_SIZE);
}

const char *string_at(struct reader *reader, enum dwarf_section section, uint64_t offset) {
    struct cursor cursor = cursor_in(reader, section, offset);
    return take_terminated(&cursor);
}

/* A section of code stays in one piece. One of strings does not, so each datum is its own base. */
uint32_t base_for(struct reader *reader, struct address *address) {
    struct described_piece *piece = reader->piece;
    uint32_t section = reader->object->symbols.items[address->symbol].section;
    bool is_code = reader->object->sections.items[section].header.flags & SHF_EXECINSTR;
    uint32_t addend = is_code ? 0 : (uint32_t)address->offset;
    uint32_t *place =
        id_map_slot(reader->arena, &piece->base_places, id_pair(address->symbol, addend));
    reader->failed |= !address->symbol || address->offset > UINT32_MAX;
    if (!*place) {
        *place = (uint32_t)piece->bases.count + 1;
        VECTOR_PUSH(reader->arena, &piece->bases,
                    (Elf64_Rela){*place - 1, ELF64_R_INFO(address->symbol, RELOC_ABS64), addend});
    }
    address->offset -= addend;
    return *place - 1;
}

static bool is_replaced(const struct draft_section *section) {
    return starts_with(section->header.name, ".debug_") &&
           strcmp(section->header.name, ".debug_frame") != 0;
}

static bool find_sections(struct reader *reader) {
    static const char *const NAMES[] = {
        [DWARF_INFO] = ".debug_info",         [DWARF_ABBREV] = ".debug_abbrev",
        [DWARF_STR] = ".debug_str",           [DWARF_STR_OFFSETS] = ".debug_str_offsets",
        [DWARF_ADDR] = ".debug_addr",         [DWARF_LINE] = ".debug_line",
        [DWARF_LINE_STR] = ".debug_line_str", [DWARF_RANGES] = ".debug_ranges",
        [DWARF_RNGLISTS] = ".debug_rnglists", [DWARF_LOC] = ".debug_loc",
        [DWARF_LOCLISTS] = ".debug_loclists"};
    const struct draft *object = reader->object;
    size_t unknown = 0;
    for (size_t i = 1; i < object->sections.count; i++)
        unknown += is_replaced(&object->sections.items[i]);
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++) {
        uint32_t place = draft_find_section(object, NAMES[i]);
        reader->sections[i] = &object->sections.items[place];
        unknown -= place != 0;
    }
    return unknown == 0;
}

static uint32_t member_of_piece(const struct draft *object, const struct described_piece *piece) {
    const struct draft_symbol *symbol =
        &object->symbols.items[ELF64_R_SYM(piece->bases.items[0].r_info)];
    uint32_t member = member_of_name(object->sections.items[symbol->section].header.name);
    return member == NO_MEMBER ? member_of_name(symbol->name) : member;
}

/* A member of a batch has at most one unit, which its addresses tell. */
static void read_units(struct reader *reader, struct described_piece *pieces, uint32_t count) {
    for (struct cursor cursor = cursor_in(reader, DWARF_INFO, 0); cursor_has_more(&cursor);) {
        struct described_piece own = {.bytes.arena = reader->arena};
        reader->piece = count == 1 ? pieces : &own;
        read_unit(reader, &cursor);
        reader->piece = NULL;
        uint32_t member = own.bases.count ? member_of_piece(reader->object, &own) : NO_MEMBER;
        if (member < count && pieces[member].bases.count == 0)
            pieces[member] = own;
        else if (count > 1)
            reader->failed = true;
    }
}

bool describe_members(struct arena *arena, struct draft *object, uint32_t count) {
    struct reader reader = {arena, .object = object};
    struct described_piece *pieces = ARENA_ARRAY(arena, struct described_piece, count);
    pieces->bytes.arena = arena;
    if (!find_sections(&reader))
        return false;
    read_units(&reader, pieces, count);
    for (struct described_piece *piece = pieces; piece < pieces + count; piece++) {
        link_entries(piece);
        piece->description.bytes = buffer_bytes(&piece->bytes);
        struct elf_section header = {DESCRIPTION_SECTION,
                                     description_write(arena, &piece->description), .alignment = 1,
                                     .type = SHT_PROGBITS};
        header.size = header.content.size;
        VECTOR_PUSH(arena, &object->sections, (struct draft_section){header, piece->bases});
    }
    return !reader.failed && draft_remove_sections(arena, object, is_replaced);
}
