#include "lto/summarize/assembly.h"

#include <ctype.h>

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || (character && strchr("_.$", character));
}

static void add_word(struct assembly_words *words, const char *start, size_t size) {
    const char *word = arena_copy(words->arena, start, size);
    if (size && map_add(words->arena, &words->seen, bytes_of(word, size)))
        VECTOR_PUSH(words->arena, &words->list, word);
}

static size_t word_size(const char *text) {
    size_t size = 0;
    while (is_word_character(text[size]))
        size++;
    return size;
}

static bool is_among(struct bytes word, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (bytes_equal(word, bytes_of_string(names[i])))
            return true;
    return false;
}

/* In an instruction, the assembler takes these for registers even where a symbol has the name. */
static bool is_register(struct bytes word) {
    static const char *const NAMES[] = {"exec", "m0", "null", "off", "scc", "vcc"};
    if (is_among(word, NAMES, COUNT_OF(NAMES)))
        return true;
    return word.size > 1 && strchr("asv", word.data[0]) &&
           strspn((const char *)word.data + 1, "0123456789") == word.size - 1;
}

/* Returns `text` itself if no comment starts there. */
static const char *after_comment(const char *text, bool starts_statement) {
    if (*text == ';' || (*text == '#' && starts_statement) || starts_with(text, "//"))
        return strchrnul(text, '\n');
    if (!starts_with(text, "/*"))
        return text;
    const char *end = strstr(text + 2, "*/");
    return end ? end + 2 : text + strlen(text);
}

/* Where in a statement a word stands. */
enum place { AT_START, IN_OPERAND, AFTER_OPERAND, IN_DIRECTIVE, BEFORE_LIST, IN_TEXT };

/* Every instruction has an underscore. Any other first word may be a macro, which is read as a
 * directive is. */
static enum place place_after_first(struct bytes word) {
    static const char *const WITH_TEXT[] = {".ascii",       ".asciz",   ".file",  ".ident",
                                            ".incbin",      ".include", ".loc",   ".macro",
                                            ".pushsection", ".section", ".string"};
    if (word.data[word.size] == ':')
        return AT_START;
    if (is_among(word, WITH_TEXT, COUNT_OF(WITH_TEXT)))
        return IN_TEXT;
    if (bytes_start_with(word, ".irp"))
        return BEFORE_LIST;
    return word.data[0] != '.' && memchr(word.data, '_', word.size) ? IN_OPERAND : IN_DIRECTIVE;
}

/* In an instruction, a register and a modifier such as "offset:4" or "vmcnt(0)" are no symbols. Nor
 * is a bare modifier such as "clamp", which follows an operand without a comma. */
static bool may_be_symbol(struct bytes word, enum place place) {
    char next = (char)word.data[word.size];
    if (place == IN_DIRECTIVE)
        return word.data[-1] != '\\'; /* that is a macro's parameter */
    return (place == AFTER_OPERAND && next == '@') ||
           (place == IN_OPERAND &&
            (next == '@' || (!(next && strchr(":([", next)) && !is_register(word))));
}

static enum place place_after(struct bytes word, enum place place) {
    return place == AT_START      ? place_after_first(word)
           : place == IN_OPERAND  ? AFTER_OPERAND
           : place == BEFORE_LIST ? IN_DIRECTIVE
                                  : place;
}

static void add_words(struct assembly_words *words, const char *text) {
    enum place place = AT_START;
    while (*(text = after_comment(text, place == AT_START))) {
        size_t size = word_size(text);
        if (size) {
            if (may_be_symbol(bytes_of(text, size), place))
                add_word(words, text, size);
            place = place_after(bytes_of(text, size), place);
        } else if (*text == '"') {
            size = 1 + strcspn(text + 1, "\"\n");
            if (place != IN_TEXT)
                add_word(words, text + 1, size - 1);
            size += text[size] == '"';
        } else if (*text == '\n') {
            place = AT_START;
        } else if (place == AFTER_OPERAND && !strchr(" \t])}|", *text)) {
            place = IN_OPERAND;
        }
        text += MAX(size, 1);
    }
}

/* A directive is a word that starts with a dot and a letter. A label ends in a colon, which a
 * modifier such as "offset:4" does not, and one of digits may be defined many times. */
static bool may_define(const char *text) {
    for (const char *at = text; *at; at++) {
        bool starts_word = at == text || !is_word_character(at[-1]);
        if (*at == '.' && starts_word && isalpha((unsigned char)at[1]))
            return true;
        if (*at == ':' && !starts_word && !isdigit((unsigned char)at[-1]) &&
            (!at[1] || isspace((unsigned char)at[1])))
            return true;
    }
    return false;
}

static bool reads_files(const char *text) {
    return strcasestr(text, ".incbin") || strcasestr(text, ".include");
}

/* The constraint for an AGPR is "a", "VA" or a register's name. Any other "a" does no harm. */
static bool may_name_agprs(LLVMValueRef assembly) {
    size_t size;
    const char *constraints = llvm.GetInlineAsmConstraintString(assembly, &size);
    return size && (memchr(constraints, 'a', size) || memchr(constraints, 'A', size));
}

uint32_t read_inline_assembly(struct assembly_words *words, LLVMValueRef assembly) {
    size_t size = 0;
    const char *bytes = llvm.GetInlineAsmAsmString(assembly, &size);
    const char *text = size ? arena_copy(words->arena, bytes, size) : "";
    add_words(words, text);
    return (may_name_agprs(assembly) ? VALUE_NAMES_AGPRS : 0) |
           (may_define(text) ? VALUE_HAS_DIRECTIVES : 0) |
           (reads_files(text) ? VALUE_READS_FILES : 0);
}

uint64_t read_module_assembly(struct assembly_words *words, LLVMModuleRef module) {
    size_t size = 0;
    const char *bytes = llvm.GetModuleInlineAsm(module, &size);
    if (size == 0)
        return 0;
    const char *text = arena_copy(words->arena, bytes, size);
    add_words(words, text);
    return MODULE_HAS_ASSEMBLY | (reads_files(text) ? MODULE_READS_FILES : 0);
}
