// Writes JSON on one line. Start with `mil_json json = {.out = &buffer}`. A key is NULL inside an
// array and at the top.
#pragma once

#include "base/buffer.h"

typedef struct {
    mil_buffer *out;
    bool needs_comma;
} mil_json;

void mil_json_object(mil_json *json, const char *key);
void mil_json_end_object(mil_json *json);
void mil_json_array(mil_json *json, const char *key);
void mil_json_end_array(mil_json *json);

// Bytes that are not UTF-8 become U+FFFD.
void mil_json_text(mil_json *json, const char *key, mil_text text);
// NULL gives null.
void mil_json_string(mil_json *json, const char *key, const char *string);
void mil_json_int(mil_json *json, const char *key, int64_t number);
// JSON has no infinity or NaN, so those become the strings "inf", "-inf" and "nan".
void mil_json_float(mil_json *json, const char *key, double number);
void mil_json_bool(mil_json *json, const char *key, bool truth);
// Starts a member whose value the caller writes to json->out.
void mil_json_key(mil_json *json, const char *key);
