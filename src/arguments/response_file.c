#include "arguments/response_file.h"

#include "support/buffer.h"
#include "support/input_file.h"

#define SPACES " \t\r\n\f\v"
#define UTF8_MARK "\xef\xbb\xbf"

struct scanner {
    struct bytes text;
    size_t at;
    size_t line;
};

static bool is_space(uint8_t byte) {
    return strchr(SPACES, byte) != NULL;
}

static bool at_end(const struct scanner *scanner) {
    return scanner->at == scanner->text.size;
}

static uint8_t peek(const struct scanner *scanner) {
    return at_end(scanner) ? 0 : scanner->text.data[scanner->at];
}

static uint8_t take(struct scanner *scanner) {
    uint8_t byte = scanner->text.data[scanner->at++];
    scanner->line += byte == '\n';
    return byte;
}

/* After a backslash: skips the end of a continued line, if that is what follows. */
static bool skip_line_end(struct scanner *scanner) {
    struct scanner ahead = *scanner;
    if (peek(&ahead) == '\r')
        take(&ahead);
    if (peek(&ahead) != '\n')
        return false;
    take(&ahead);
    *scanner = ahead;
    return true;
}

/* Appends the next word to `word`. Returns the quote that is still open at the end, or 0. */
static uint8_t scan_word(struct scanner *scanner, struct buffer *word, bool *quoted) {
    uint8_t quote = 0;
    while (!at_end(scanner) && (quote || !is_space(peek(scanner)))) {
        uint8_t byte = take(scanner);
        if (byte == '\\' && !at_end(scanner)) {
            if (!skip_line_end(scanner))
                *buffer_extend(word, 1) = take(scanner);
        } else if (quote ? byte == quote : byte == '"' || byte == '\'') {
            quote = quote ? 0 : byte;
            *quoted = true;
        } else {
            *buffer_extend(word, 1) = byte;
        }
    }
    return quote;
}

bool response_split(struct job *job, const char *name, struct bytes content, string_vector *words) {
    if (content.size && memchr(content.data, 0, content.size))
        return job_error(job,
                         "%s: a response file is UTF-8 text, but this one has NUL bytes; "
                         "if it is UTF-16, save it as UTF-8",
                         job_path(job, name));
    struct scanner scanner = {content, bytes_start_with(content, UTF8_MARK) ? 3 : 0, 1};
    struct buffer word = {.arena = job->arena};
    while (!at_end(&scanner)) {
        if (is_space(peek(&scanner))) {
            take(&scanner);
            continue;
        }
        size_t line = scanner.line;
        bool quoted = false;
        word.size = 0;
        uint8_t open = scan_word(&scanner, &word, &quoted);
        if (open)
            return job_error(job, "%s:%zu: the quote %c is never closed", job_path(job, name), line,
                             open);
        if (word.size || quoted)
            VECTOR_PUSH(job->arena, words, arena_copy(job->arena, word.data, word.size));
    }
    return true;
}

struct expansion {
    struct job *job;
    string_vector *words;
    string_vector *paths;
    size_t files;
    size_t bytes;
};

static bool expand_word(struct expansion *expansion, const char *word, unsigned depth) {
    struct job *job = expansion->job;
    if (word[0] != '@') {
        VECTOR_PUSH(job->arena, expansion->words, word);
        return true;
    }
    const char *path = word + 1;
    if (depth == RESPONSE_MAX_DEPTH)
        return job_error(job, "%s: response files nest more than %d deep; does one name itself?",
                         job_path(job, path), RESPONSE_MAX_DEPTH);
    if (++expansion->files > RESPONSE_MAX_FILES)
        return job_error(job, "%s: more than %d response files", job_path(job, path),
                         RESPONSE_MAX_FILES);
    const struct input_file *file = input_file_open(job, path);
    if (!file)
        return false;
    VECTOR_PUSH(job->arena, expansion->paths, path);
    expansion->bytes += file->content.size;
    if (expansion->bytes > RESPONSE_MAX_BYTES)
        return job_error(job, "%s: response files hold more than the limit of %d MiB",
                         job_path(job, path), RESPONSE_MAX_BYTES >> 20);
    string_vector inner = {0};
    if (!response_split(job, path, file->content, &inner))
        return false;
    for (size_t i = 0; i < inner.count; i++)
        if (!expand_word(expansion, inner.items[i], depth + 1))
            return false;
    return true;
}

bool response_expand(struct job *job, size_t count, const char *const *arguments,
                     string_vector *words) {
    return response_expand_and_list(job, count, arguments, words, &(string_vector){0});
}

bool response_expand_and_list(struct job *job, size_t count, const char *const *arguments,
                              string_vector *words, string_vector *paths) {
    struct expansion expansion = {.job = job, .words = words, .paths = paths};
    for (size_t i = 0; i < count; i++)
        if (!expand_word(&expansion, arena_copy(job->arena, arguments[i], strlen(arguments[i])), 0))
            return false;
    return true;
}

const char *response_quote(struct arena *arena, const char *word) {
    if (*word && !strpbrk(word, SPACES "\"'\\"))
        return word;
    struct buffer quoted = {.arena = arena};
    buffer_puts(&quoted, "\"");
    for (const char *at = word; *at; at++) {
        if (*at == '"' || *at == '\\')
            buffer_puts(&quoted, "\\");
        buffer_append(&quoted, at, 1);
    }
    buffer_puts(&quoted, "\"");
    return buffer_string(&quoted);
}
