#include "ast/classifier.h"

#include "ast/escapes.h"

mil_classifier *mil_classifier_new(mil_arena *arena, const mil_symbol *label,
                                   const mil_symbol *scores, const mil_value *classes) {
    mil_classifier *made = MIL_NEW(arena, mil_classifier, 1);
    made->label = mil_arena_strdup(arena, label->text);
    made->scores = mil_arena_strdup(arena, scores->text);
    mil_cursor cursor = mil_value_cursor(classes);
    for (mil_text element; mil_cursor_element(&cursor, &element);) {
        made->has_numbers = element.data[0] != '"';
        MIL_PUSH(arena, made->classes,
                 made->has_numbers
                     ? mil_arena_printf(arena, "%lld", (long long)mil_element_int(element))
                     : mil_unescaped(arena, mil_element_string(element)).data);
    }
    return made->classes.count ? made : NULL;
}
