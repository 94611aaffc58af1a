#include "ane/foundation.h"

mil_id mil_ns_pool(const mil_objc *objc) {
    return mil_send(objc, objc->get_class("NSAutoreleasePool"), "new");
}

void mil_with_pool(const mil_objc *objc, mil_arena *arena, void (*work)(void *context),
                   void *context) {
    mil_id pool = mil_ns_pool(objc);
    bool had_memory = mil_arena_run(arena, work, context);
    mil_tell(objc, pool, "drain");
    if (!had_memory)
        mil_arena_fail(arena);
}

mil_id mil_ns_string(const mil_objc *objc, const char *text) {
    return mil_send_pointer(objc, objc->get_class("NSString"), "stringWithUTF8String:", text);
}

mil_id mil_ns_number(const mil_objc *objc, int64_t number) {
    return mil_send_integer(objc, objc->get_class("NSNumber"), "numberWithLongLong:", number);
}

mil_id mil_ns_array(const mil_objc *objc) {
    return mil_send(objc, objc->get_class("NSMutableArray"), "array");
}

mil_id mil_ns_dictionary(const mil_objc *objc) {
    return mil_send(objc, objc->get_class("NSMutableDictionary"), "dictionary");
}

void mil_ns_append(const mil_objc *objc, mil_id array, mil_id item) {
    mil_tell_id(objc, array, "addObject:", item);
}

void mil_ns_put(const mil_objc *objc, mil_id dictionary, const char *key, mil_id value) {
    mil_tell_id_id(objc, dictionary, "setObject:forKey:", value, mil_ns_string(objc, key));
}

bool mil_ns_path(const mil_objc *objc, const char *path, mil_id *string, mil_outcome *outcome) {
    *string = mil_ns_string(objc, path);
    return *string || mil_fail(outcome, MIL_ANE_NO_RESOURCE,
                               "the path `%s` is not UTF-8; set TMPDIR to one that is", path);
}

bool mil_ns_is(const mil_objc *objc, mil_id object, const char *class_name) {
    return object && mil_ask_id(objc, object, "isKindOfClass:", objc->get_class(class_name));
}

mil_id mil_ns_get(const mil_objc *objc, mil_id dictionary, const char *key) {
    if (!mil_ns_is(objc, dictionary, "NSDictionary"))
        return NULL;
    return mil_send_id(objc, dictionary, "objectForKey:", mil_ns_string(objc, key));
}

size_t mil_ns_count(const mil_objc *objc, mil_id array) {
    return mil_ns_is(objc, array, "NSArray") ? mil_fetch_count(objc, array, "count") : 0;
}

mil_id mil_ns_at(const mil_objc *objc, mil_id array, size_t index) {
    if (index >= mil_ns_count(objc, array))
        return NULL;
    return mil_send_index(objc, array, "objectAtIndex:", index);
}

bool mil_ns_integer(const mil_objc *objc, mil_id number, int64_t *value) {
    if (!mil_ns_is(objc, number, "NSNumber"))
        return false;
    *value = mil_fetch_integer(objc, number, "longLongValue");
    return true;
}

const char *mil_ns_text(const mil_objc *objc, mil_id string) {
    if (!mil_ns_is(objc, string, "NSString"))
        return NULL;
    return mil_fetch_string(objc, string, "UTF8String");
}

const char *mil_ns_describe(const mil_objc *objc, mil_arena *arena, mil_id object) {
    const char *text = object ? mil_ns_text(objc, mil_send(objc, object, "description")) : NULL;
    if (!text)
        return "";
    mil_text trimmed = mil_text_trim(mil_text_of(text));
    char *line = MIL_NEW(arena, char, trimmed.length + 1), *end = line;
    for (size_t at = 0; at < trimmed.length; at++) {
        if (!mil_is_space(trimmed.data[at]))
            *end++ = trimmed.data[at];
        else if (!mil_is_space(trimmed.data[at + 1]))
            *end++ = ' ';
    }
    return line;
}
