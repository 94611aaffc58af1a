// The elements in the middle of a tensor's row. Each is checked, but lemon is spared them.
#include "parser/actions.h"
#include "parser/shortcuts/reading.h"

static bool is_open_row(const mil_group *group) {
    return group->kind == MIL_GROUP_ARRAY && mil_type_is_tensor(group->type) &&
           group->axis + 1 == group->type->rank && !group->value->malformed;
}

static bool read_element_and_comma(mil_reading *r, mil_token *element) {
    *element = mil_read_token(r);
    mil_token_kind kind = element->kind;
    return (kind == MIL_TOKEN_INT || kind == MIL_TOKEN_FLOAT || kind == MIL_TOKEN_BOOLEAN) &&
           element->span.end - element->span.start <= MIL_MAX_NAME_BYTES && r->text[r->at++] == ',';
}

void mil_take_elements(mil_parser *p) {
    mil_group *row = &p->groups[p->group_depth - 1];
    mil_reading r = mil_reading_at(p, p->lexer.scanner.cursor);
    mil_token element;
    if (!is_open_row(row) || !read_element_and_comma(&r, &element) ||
        !mil_give_shortcut(p, MIL_TOKEN_ELEMENTS, element.span))
        return;
    do {
        row->count++;
        mil_check_element(p, row->type->dtype, element);
        mil_catch_up(&r, element, MIL_TOKEN_COMMA);
    } while (!row->value->malformed && read_element_and_comma(&r, &element));
}
