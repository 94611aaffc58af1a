#include "base/json.h"

#include <math.h>

#include "base/number.h"

static bool is_plain(char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

static void put_quoted(mil_buffer *out, mil_text text) {
    mil_put_char(out, '"');
    for (size_t at = 0; at < text.length;) {
        size_t start = at;
        while (at < text.length && is_plain(text.data[at]))
            at++;
        if (at > start) {
            mil_put_text(out, (mil_text){text.data + start, at - start});
            continue;
        }
        uint32_t c = mil_utf8_next(text, &at);
        if (c == '"' || c == '\\')
            mil_putf(out, "\\%c", (char)c);
        else if (c == '\n')
            mil_put(out, "\\n");
        else if (c == MIL_BAD_CHARACTER)
            mil_put(out, "\\ufffd");
        else if (c < 0x20 || (c >= 0x7F && c < 0xA0) || c == 0x2028 || c == 0x2029)
            mil_putf(out, "\\u%04x", c);
        else
            mil_put_text(out, (mil_text){text.data + start, at - start});
    }
    mil_put_char(out, '"');
}

void mil_json_key(mil_json *json, const char *key) {
    if (json->needs_comma)
        mil_put(json->out, ", ");
    json->needs_comma = true;
    if (key) {
        put_quoted(json->out, mil_text_of(key));
        mil_put(json->out, ": ");
    }
}

static void open_container(mil_json *json, const char *key, char bracket) {
    mil_json_key(json, key);
    mil_put_char(json->out, bracket);
    json->needs_comma = false;
}

static void close_container(mil_json *json, char bracket) {
    mil_put_char(json->out, bracket);
    json->needs_comma = true;
}

void mil_json_object(mil_json *json, const char *key) {
    open_container(json, key, '{');
}

void mil_json_end_object(mil_json *json) {
    close_container(json, '}');
}

void mil_json_array(mil_json *json, const char *key) {
    open_container(json, key, '[');
}

void mil_json_end_array(mil_json *json) {
    close_container(json, ']');
}

void mil_json_text(mil_json *json, const char *key, mil_text text) {
    mil_json_key(json, key);
    put_quoted(json->out, text);
}

void mil_json_string(mil_json *json, const char *key, const char *string) {
    mil_json_key(json, key);
    if (string)
        put_quoted(json->out, mil_text_of(string));
    else
        mil_put(json->out, "null");
}

void mil_json_int(mil_json *json, const char *key, int64_t number) {
    mil_json_key(json, key);
    mil_put_int(json->out, number);
}

void mil_json_float(mil_json *json, const char *key, double number) {
    if (!isfinite(number)) {
        mil_json_string(json, key, isnan(number) ? "nan" : number < 0 ? "-inf" : "inf");
        return;
    }
    mil_json_key(json, key);
    size_t start = json->out->length;
    mil_put_decimal(json->out, number, 15);
    mil_text written = {json->out->data + start, json->out->length - start};
    if (mil_parse_float(written) != number) {
        json->out->length = start;
        mil_put_decimal(json->out, number, 17);
    }
}

void mil_json_bool(mil_json *json, const char *key, bool truth) {
    mil_json_key(json, key);
    mil_put(json->out, truth ? "true" : "false");
}
