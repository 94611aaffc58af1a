// The calls of jansson that libmilgate makes, served by ../src/libraries/json.rs. The symbols have
// a prefix, so that a program may link the real library too.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct json_t json_t;
typedef long long json_int_t;

typedef struct {
    int line, column;
    char text[160];
} json_error_t;

typedef enum {
    JSON_OBJECT,
    JSON_ARRAY,
    JSON_STRING,
    JSON_INTEGER,
    JSON_REAL,
    JSON_OTHER
} json_type;

// Each takes NULL, or a value of another type, and then gives NULL, 0 or JSON_OTHER.
json_type milgate_json_type(const json_t *value);
size_t milgate_json_array_size(const json_t *array);
json_t *milgate_json_array_get(const json_t *array, size_t index);
json_t *milgate_json_object_get(const json_t *object, const char *key);
const char *milgate_json_object_key(const json_t *object, size_t index);
const char *milgate_json_string_value(const json_t *string);
json_int_t milgate_json_integer_value(const json_t *integer);
double milgate_json_number_value(const json_t *number);

// Repeated keys are always refused.
json_t *milgate_json_load(const char *text, size_t length, json_error_t *error);
void milgate_json_free(json_t *root);

#define json_loadb(text, length, flags, error) milgate_json_load(text, length, error)
#define json_decref milgate_json_free
#define json_array_size milgate_json_array_size
#define json_array_get milgate_json_array_get
#define json_object_get milgate_json_object_get
#define json_string_value milgate_json_string_value
#define json_integer_value milgate_json_integer_value
#define json_number_value milgate_json_number_value

#define json_is_object(value) (milgate_json_type(value) == JSON_OBJECT)
#define json_is_array(value) (milgate_json_type(value) == JSON_ARRAY)
#define json_is_string(value) (milgate_json_type(value) == JSON_STRING)
#define json_is_integer(value) (milgate_json_type(value) == JSON_INTEGER)
#define json_is_number(value) (json_is_integer(value) || milgate_json_type(value) == JSON_REAL)

#define json_object_foreach(object, key, value)                                                    \
    for (size_t key##_index = 0; (key = milgate_json_object_key(object, key##_index)) &&           \
                                 (value = json_object_get(object, key));                           \
         key##_index++)
