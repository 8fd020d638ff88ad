#include "wrapper/scan/linker_script.h"

#include "format/script_lexer.h"

static const struct {
    const char *name;
    enum script_item_kind kind;
} COMMANDS[] = {
    {"INPUT", SCRIPT_FILE},        {"GROUP", SCRIPT_FILE},    {"STARTUP", SCRIPT_FILE},
    {"SEARCH_DIR", SCRIPT_FOLDER}, {"EXTERN", SCRIPT_SYMBOL}, {"ENTRY", SCRIPT_SYMBOL},
};

static void add_item(struct arena *arena, enum script_item_kind kind, struct script_token token,
                     script_item_vector *items) {
    const char *name = script_token_text(arena, token);
    if (kind == SCRIPT_FILE && starts_with(name, "-l"))
        VECTOR_PUSH(arena, items, (struct script_item){SCRIPT_LIBRARY, name + strlen("-l")});
    else
        VECTOR_PUSH(arena, items, (struct script_item){kind, name});
}

/* Reads to the closing parenthesis. A name before an opening one is a keyword, such as AS_NEEDED.
 */
static void read_list(struct arena *arena, struct script_lexer *lexer, enum script_item_kind kind,
                      script_item_vector *items) {
    for (size_t depth = 1; depth > 0 && lexer->token.kind != TOKEN_END;) {
        struct script_token token = script_take(lexer);
        if (script_token_is(token, ")"))
            depth--;
        else if (script_skip(lexer, "("))
            depth++;
        else if (script_token_is_name(token))
            add_item(arena, kind, token, items);
    }
}

static void read_command(struct arena *arena, struct script_lexer *lexer,
                         script_item_vector *items) {
    struct script_token command = script_take(lexer);
    if (script_token_is(command, "INCLUDE") && script_token_is_name(lexer->token))
        add_item(arena, SCRIPT_FILE, script_take(lexer), items);
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        if (script_token_is(command, COMMANDS[i].name) && script_skip(lexer, "("))
            read_list(arena, lexer, COMMANDS[i].kind, items);
}

/* What may stand in an output section with parentheses after it, and is no file. The functions of
 * expressions are all in capitals too. */
static bool is_keyword(const char *word) {
    return word[strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")] == '\0';
}

/* A pattern only selects among the files that are linked anyway, and so does ARCHIVE:MEMBER. */
static void add_placed_file(struct arena *arena, struct script_token token,
                            script_item_vector *items) {
    const char *name = script_token_text(arena, token);
    if (!strpbrk(name, "*?[:") && !is_keyword(name))
        VECTOR_PUSH(arena, items, (struct script_item){SCRIPT_SECTIONS_FILE, name});
}

static void skip_parentheses(struct script_lexer *lexer) {
    for (size_t depth = 1; depth > 0 && lexer->token.kind != TOKEN_END;) {
        struct script_token token = script_take(lexer);
        depth += script_token_is(token, "(");
        depth -= script_token_is(token, ")");
    }
}

static bool is_assignment(struct script_token token) {
    return token.kind == TOKEN_WORD && memchr(token.text.data, '=', token.text.size);
}

/* Whether the parentheses after `token` hold a file's name, and not its sections or an expression.
 */
static bool encloses_file(struct script_token token) {
    return script_token_is(token, "KEEP") || script_token_is(token, "REVERSE") ||
           bytes_start_with(token.text, "SORT");
}

/* Reads one item of an output section: GNU ld's manual, "Input Section Description". */
static void read_placement(struct arena *arena, struct script_lexer *lexer,
                           script_item_vector *items) {
    struct script_token token = script_take(lexer);
    if (is_assignment(token) || is_assignment(lexer->token)) {
        while (lexer->token.kind != TOKEN_END && !script_token_is(lexer->token, "}") &&
               !script_skip(lexer, ";"))
            script_take(lexer);
    } else if (script_token_is(token, "INCLUDE") && script_token_is_name(lexer->token)) {
        add_item(arena, SCRIPT_FILE, script_take(lexer), items);
    } else {
        if (script_token_is_name(token))
            add_placed_file(arena, token, items);
        if (script_skip(lexer, "(") && !encloses_file(token))
            skip_parentheses(lexer);
    }
}

/* Reads to the brace that closes SECTIONS. Files are named only within further braces. */
static void read_sections(struct arena *arena, struct script_lexer *lexer,
                          script_item_vector *items) {
    for (size_t depth = 1; depth > 0 && lexer->token.kind != TOKEN_END;) {
        if (script_skip(lexer, "{"))
            depth++;
        else if (script_skip(lexer, "}"))
            depth--;
        else if (depth > 1)
            read_placement(arena, lexer, items);
        else
            read_command(arena, lexer, items);
    }
}

script_item_vector linker_script_read(struct arena *arena, struct bytes text) {
    script_item_vector items = {0};
    struct script_lexer lexer = script_start(text, "(){};,");
    while (lexer.token.kind != TOKEN_END) {
        if (!script_skip(&lexer, "SECTIONS"))
            read_command(arena, &lexer, &items);
        else if (script_skip(&lexer, "{"))
            read_sections(arena, &lexer, &items);
    }
    return items;
}
