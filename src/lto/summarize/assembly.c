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

/* An instruction names a symbol with a specifier, as in "table@rel32@lo". */
static void add_words(struct assembly_words *words, const char *text, bool only_with_specifier) {
    while (*text) {
        size_t size = 0;
        while (is_word_character(text[size]))
            size++;
        if (*text == '"')
            add_word(words, text + 1, strcspn(text + 1, "\"\n"));
        else if (!only_with_specifier || text[size] == '@')
            add_word(words, text, size);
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
    bool defines = may_define(text);
    add_words(words, text, !defines);
    return (may_name_agprs(assembly) ? VALUE_NAMES_AGPRS : 0) |
           (defines ? VALUE_HAS_DIRECTIVES : 0) | (reads_files(text) ? VALUE_READS_FILES : 0);
}

uint64_t read_module_assembly(struct assembly_words *words, LLVMModuleRef module) {
    size_t size = 0;
    const char *bytes = llvm.GetModuleInlineAsm(module, &size);
    if (size == 0)
        return 0;
    const char *text = arena_copy(words->arena, bytes, size);
    add_words(words, text, false);
    return MODULE_HAS_ASSEMBLY | (reads_files(text) ? MODULE_READS_FILES : 0);
}
