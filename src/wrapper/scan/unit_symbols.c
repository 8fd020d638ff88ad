#include "wrapper/scan/unit_symbols.h"

bool unit_has_readable_symbols(const struct device_unit *unit) {
    struct bytes content = unit->image.content;
    return file_kind_of(content) == FILE_BITCODE ||
           (elf_machine_of(content) && content.data[EI_CLASS] == ELFCLASS64);
}

bool host_may_register(const struct object *object, uint32_t index) {
    return ELF64_ST_VISIBILITY(object->entries.items[index].st_other) != STV_HIDDEN &&
           !(object->module && object->module->symbols.items[index - 1].omissible) &&
           !starts_with(elf_symbol_name(&object->entries, index), UNIT_ID_PREFIX);
}
