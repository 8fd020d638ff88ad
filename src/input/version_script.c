#include "input/version_script.h"

#include "format/script_lexer.h"

#include <strings.h>

enum { LONGEST_QUOTE = 60 };

struct parser {
    struct job *job;
    const char *path;
    struct script_lexer lexer;
    version_pattern_vector *patterns;
};

static bool unexpected(const struct parser *parser, const char *expected) {
    struct script_token token = parser->lexer.token;
    if (parser->lexer.fault)
        return job_error(parser->job, "%s:%zu: %s", parser->path, token.line, parser->lexer.fault);
    if (token.kind == TOKEN_END)
        return job_error(parser->job, "%s:%zu: expected %s, but the version script ends",
                         parser->path, token.line, expected);
    return job_error(parser->job, "%s:%zu: expected %s in the version script, but got '%.*s'",
                     parser->path, token.line, expected, (int)MIN(token.text.size, LONGEST_QUOTE),
                     (const char *)token.text.data);
}

static bool expect(struct parser *parser, const char *text) {
    return script_skip(&parser->lexer, text) ||
           unexpected(parser, arena_format(parser->job->arena, "'%s'", text));
}

/* A word processor's quotation marks or no-break spaces would become part of a name, which would
 * then match nothing. Unicode puts these, and its other punctuation, at U+00A0 and U+2000 on. */
static bool has_typographic_character(const char *text) {
    return strstr(text, "\xc2\xa0") || strstr(text, "\xe2\x80") || strstr(text, "\xef\xbb\xbf");
}

static bool add_pattern(struct parser *parser, struct script_token token, bool is_local,
                        bool is_demangled) {
    const char *text = script_token_text(parser->job->arena, token);
    if (token.kind == TOKEN_WORD && has_typographic_character(text))
        return job_error(parser->job,
                         "%s:%zu: '%s' has a typographic space, dash or quotation mark; type it in "
                         "ASCII",
                         parser->path, token.line, text);
    bool is_glob = token.kind == TOKEN_WORD && strpbrk(text, "*?[");
    enum pattern_kind kind = !is_glob                 ? PATTERN_EXACT
                             : strcmp(text, "*") == 0 ? PATTERN_EVERYTHING
                                                      : PATTERN_GLOB;
    VECTOR_PUSH(
        parser->job->arena, parser->patterns,
        (struct version_pattern){text, kind, is_local, is_demangled, parser->path, token.line});
    return true;
}

/* The last semicolon of a block may be left out. */
static bool end_item(struct parser *parser) {
    return script_token_is(parser->lexer.token, "}") || expect(parser, ";");
}

/* After "extern": pushes whether the block's names are demangled. */
static bool open_extern_block(struct parser *parser, id_vector *languages) {
    const char *language = script_token_text(parser->job->arena, parser->lexer.token);
    bool is_demangled = strcasecmp(language, "C++") == 0;
    if (!is_demangled && strcasecmp(language, "C") != 0)
        return unexpected(parser, "\"C\" or \"C++\"");
    script_take(&parser->lexer);
    VECTOR_PUSH(parser->job->arena, languages, is_demangled);
    return expect(parser, "{");
}

/* Blocks nest, and the innermost language counts. */
static bool read_extern_block(struct parser *parser, bool is_local) {
    struct script_lexer *lexer = &parser->lexer;
    id_vector languages = {0};
    bool valid = open_extern_block(parser, &languages);
    while (valid && languages.count) {
        if (script_skip(lexer, "}")) {
            valid = --languages.count == 0 || end_item(parser);
            continue;
        }
        if (!script_token_is_name(lexer->token))
            return unexpected(parser, "a name or '}'");
        struct script_token word = script_take(lexer);
        if (script_token_is(word, "extern") && script_token_is_name(lexer->token))
            valid = open_extern_block(parser, &languages);
        else
            valid = add_pattern(parser, word, is_local, languages.items[languages.count - 1]) &&
                    end_item(parser);
    }
    return valid;
}

static bool read_node_body(struct parser *parser) {
    struct script_lexer *lexer = &parser->lexer;
    bool is_local = false;
    while (!script_skip(lexer, "}")) {
        if (!script_token_is_name(lexer->token))
            return unexpected(parser, "a name or '}'");
        struct script_token word = script_take(lexer);
        if ((script_token_is(word, "global") || script_token_is(word, "local")) &&
            script_skip(lexer, ":")) {
            is_local = script_token_is(word, "local");
            continue;
        }
        bool is_block = script_token_is(word, "extern") && script_token_is_name(lexer->token);
        if (!(is_block ? read_extern_block(parser, is_local)
                       : add_pattern(parser, word, is_local, false)) ||
            !end_item(parser))
            return false;
    }
    return true;
}

/* [NAME] { BODY } [PARENT...] ; */
static bool read_node(struct parser *parser) {
    struct script_lexer *lexer = &parser->lexer;
    if (script_token_is_name(lexer->token))
        script_take(lexer);
    if (!expect(parser, "{") || !read_node_body(parser))
        return false;
    while (script_token_is_name(lexer->token))
        script_take(lexer);
    return expect(parser, ";");
}

bool version_script_read(struct job *job, const struct input_file *file,
                         version_pattern_vector *patterns) {
    struct parser parser = {job, job_path(job, file->path), script_start(file->content, "{};:,#"),
                            patterns};
    do {
        if (!read_node(&parser))
            return false;
    } while (parser.lexer.token.kind != TOKEN_END || parser.lexer.fault);
    return true;
}
