/* Tells whether tokens can stand for a module's debug information. They can for what clang writes
 * for the languages of the C family, unless it is asked for more than the usual sections. */
#include "lto/text/lister.h"

static bool has(struct bytes text, const char *part) {
    return memmem(text.data, text.size, part, strlen(part));
}

static bool is_usual_unit(struct bytes text) {
    return has(text, "nameTableKind: None") &&
           (has(text, "emissionKind: FullDebug") || has(text, "emissionKind: LineTablesOnly")) &&
           !has(text, ", macros: ") && !has(text, ", splitDebugFilename: ") &&
           !has(text, ", dwoId: ") && !has(text, ", debugInfoForProfiling: true");
}

/* A type cannot be described apart from a function whose variables give its size or its place. */
static bool is_usual_node(struct bytes text) {
    static const char *const HARMLESS[] = {
        "Location(",    "LocalVariable(", "DerivedType(",    "Subprogram(", "SubroutineType(",
        "LexicalBlock", "BasicType(",     "ImportedEntity(", "Namespace(",  "Enumerator(",
        "Template",     "GlobalVariable", "Label(",          "AssignID(",   "Expression("};
    for (size_t i = 0; i < COUNT_OF(HARMLESS); i++)
        if (bytes_start_with(text, HARMLESS[i]))
            return true;
    if (bytes_start_with(text, "CompositeType("))
        return !has(text, ", dataLocation: ");
    if (bytes_start_with(text, "Subrange("))
        return !has(text, "!");
    if (bytes_start_with(text, "File("))
        return !has(text, ", source: ");
    return bytes_start_with(text, "CompileUnit(") && is_usual_unit(text);
}

void note_debug_form(struct lister *lister, const char *node, const char *end) {
    node += starts_with(node, "distinct ") ? strlen("distinct ") : 0;
    struct bytes text = bytes_of(node, (size_t)(end - node));
    if (starts_with(node, "!DI")) {
        lister->has_compile_unit |= starts_with(node, "!DICompileUnit(");
        lister->has_unusual_node |= !is_usual_node(bytes_of(node + 3, text.size - 3));
    } else if (starts_with(node, "!{i32 ")) {
        lister->has_usual_version |=
            has(text, "!\"Dwarf Version\", i32 4}") || has(text, "!\"Dwarf Version\", i32 5}");
        lister->has_unusual_node |= has(text, "!\"DWARF64\", i32 1}");
    }
}

enum debug_form debug_form_of(const struct lister *lister) {
    if (!lister->has_compile_unit)
        return DEBUG_NONE;
    return lister->has_usual_version && !lister->has_unusual_node ? DEBUG_USUAL : DEBUG_UNUSUAL;
}
