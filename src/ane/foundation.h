// Foundation's strings, numbers and collections. What is made here lasts until the pool drains.
#pragma once

#include "ane/objc.h"

// A new autorelease pool, for code that allocates from no arena until it says "drain".
mil_id mil_ns_pool(const mil_objc *objc);
// Calls work(context) inside an autorelease pool, which drains even if memory runs out.
void mil_with_pool(const mil_objc *objc, mil_arena *arena, void (*work)(void *context),
                   void *context);

// Nil unless the text is UTF-8.
mil_id mil_ns_string(const mil_objc *objc, const char *text);
mil_id mil_ns_number(const mil_objc *objc, int64_t number);
mil_id mil_ns_array(const mil_objc *objc);
mil_id mil_ns_dictionary(const mil_objc *objc);
// Neither takes nil.
void mil_ns_append(const mil_objc *objc, mil_id array, mil_id item);
void mil_ns_put(const mil_objc *objc, mil_id dictionary, const char *key, mil_id value);
// A path as a string. Fails if it is not UTF-8.
bool mil_ns_path(const mil_objc *objc, const char *path, mil_id *string, mil_outcome *outcome);

// The readers take any object, or nil. For one of the wrong class they give nil, 0 or false.
bool mil_ns_is(const mil_objc *objc, mil_id object, const char *class_name);
mil_id mil_ns_get(const mil_objc *objc, mil_id dictionary, const char *key);
size_t mil_ns_count(const mil_objc *objc, mil_id array);
mil_id mil_ns_at(const mil_objc *objc, mil_id array, size_t index);
bool mil_ns_integer(const mil_objc *objc, mil_id number, int64_t *value);
const char *mil_ns_text(const mil_objc *objc, mil_id string);
// A copy of a string, or of any other object's description, on one line.
const char *mil_ns_describe(const mil_objc *objc, mil_arena *arena, mil_id object);
