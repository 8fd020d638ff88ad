#include "support/json.h"

#include "support/printable.h"

#include <inttypes.h>

/* The well-formed sequences are those of RFC 3629, section 4. */
size_t utf8_length(const char *text) {
    const uint8_t *byte = (const uint8_t *)text;
    if (byte[0] < 0x80)
        return 1;
    if (byte[0] < 0xc2 || byte[0] > 0xf4)
        return 0;
    size_t length = 2U + (byte[0] >= 0xe0) + (byte[0] >= 0xf0);
    for (size_t i = 1; i < length; i++)
        if ((byte[i] & 0xc0) != 0x80)
            return 0;
    bool overlong = (byte[0] == 0xe0 && byte[1] < 0xa0) || (byte[0] == 0xf0 && byte[1] < 0x90);
    bool excluded = (byte[0] == 0xed && byte[1] > 0x9f) || (byte[0] == 0xf4 && byte[1] > 0x8f);
    return overlong || excluded ? 0 : length;
}

static void put_string(struct buffer *text, const char *value) {
    buffer_puts(text, "\"");
    for (const char *at = value; *at;) {
        size_t length = utf8_length(at);
        if (length == 0)
            buffer_puts(text, "\\ufffd");
        else if (*at == '"' || *at == '\\')
            buffer_printf(text, "\\%c", *at);
        else if (control_size(at))
            buffer_printf(text, "\\u%04x", (unsigned)(uint8_t)at[length - 1]);
        else
            buffer_append(text, at, length);
        at += MAX(length, 1);
    }
    buffer_puts(text, "\"");
}

static void start_line(struct json *json) {
    buffer_printf(&json->text, "\n%*s", 2 * json->depth, "");
}

static void start_value(struct json *json, const char *key) {
    if (json->follows_value)
        buffer_puts(&json->text, ",");
    if (json->depth)
        start_line(json);
    if (key) {
        put_string(&json->text, key);
        buffer_puts(&json->text, ": ");
    }
    json->follows_value = true;
}

static void open_bracket(struct json *json, const char *key, const char *bracket) {
    start_value(json, key);
    buffer_puts(&json->text, bracket);
    json->depth++;
    json->follows_value = false;
}

static void close_bracket(struct json *json, const char *bracket) {
    json->depth--;
    if (json->follows_value)
        start_line(json);
    buffer_puts(&json->text, bracket);
    json->follows_value = true;
}

void json_open_object(struct json *json, const char *key) {
    open_bracket(json, key, "{");
}

void json_close_object(struct json *json) {
    close_bracket(json, "}");
}

void json_open_array(struct json *json, const char *key) {
    open_bracket(json, key, "[");
}

void json_close_array(struct json *json) {
    close_bracket(json, "]");
}

void json_string(struct json *json, const char *key, const char *value) {
    start_value(json, key);
    if (value)
        put_string(&json->text, value);
    else
        buffer_puts(&json->text, "null");
}

void json_number(struct json *json, const char *key, uint64_t value) {
    start_value(json, key);
    buffer_printf(&json->text, "%" PRIu64, value);
}

void json_bool(struct json *json, const char *key, bool value) {
    start_value(json, key);
    buffer_puts(&json->text, value ? "true" : "false");
}
