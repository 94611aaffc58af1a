// Checks each literal against its type as its tokens go by. Nothing is stored but the open
// brackets, so a literal of any size costs no memory.
#include "ast/printer.h"
#include "parser/actions.h"

// What the next item must spell: a type or, within a tensor, its axes from `axis` on.
typedef struct {
    const mil_type *type; // NULL if there is nothing to check
    uint32_t axis;
} slot;

static mil_group *innermost(mil_parser *p) {
    return p->group_depth ? &p->groups[p->group_depth - 1] : NULL;
}

static const char *type_text(mil_parser *p, const mil_type *type) {
    const char *text = mil_type_string(p->scratch, type, p->program->minor_version);
    return mil_excerpt(p->scratch, mil_text_of(text));
}

static slot next_slot(mil_parser *p) {
    mil_group *group = innermost(p);
    if (!group)
        return (slot){0};
    const mil_type *type = group->type;
    size_t index = group->count++;
    if (!type || group->value->malformed)
        return (slot){0};
    if (group->kind == MIL_GROUP_VALUE || group->kind == MIL_GROUP_DICT)
        return (slot){type, 0};
    if (type->kind == MIL_TYPE_TENSOR)
        return (slot){type, group->axis + 1};
    if (type->kind == MIL_TYPE_LIST)
        index = 0;
    return (slot){index < type->member_count ? type->members[index] : NULL, 0};
}

static mil_group *push_group(mil_parser *p, mil_group_kind kind, slot place, mil_span opening) {
    if (p->group_depth == MIL_MAX_NESTING) {
        mil_on_too_deep(p);
        p->group_depth--;
    }
    mil_group *outer = innermost(p), *group = &p->groups[p->group_depth++];
    *group = (mil_group){.kind = kind,
                         .type = place.type,
                         .axis = place.axis,
                         .row_length = MIL_DIM_UNKNOWN,
                         .opening = opening,
                         .bindings = p->bindings.count,
                         .value = kind == MIL_GROUP_VALUE ? group
                                  : outer                 ? outer->value
                                                          : NULL};
    return group;
}

// Shapes

static void report_tensor_depth(mil_parser *p, slot place, mil_span span, bool is_too_deep) {
    const mil_type *type = place.type;
    const char *name = type_text(p, type);
    if (!type->rank) {
        mil_help(mil_literal_fault(p, span, "`%s` is a scalar, so it takes no brackets", name),
                 "drop the brackets, or give the type a shape: `tensor<%s, [n]>([…])`",
                 mil_dtype_name(type->dtype));
        return;
    }
    mil_diagnostic *fault = mil_literal_fault(
        p, span, "`%s` needs its elements inside %u level%s of brackets, but here there %s", name,
        type->rank, mil_plural(type->rank),
        is_too_deep       ? "are more"
        : !place.axis     ? "are none"
        : place.axis == 1 ? "is one"
                          : mil_arena_printf(p->scratch, "are %u", place.axis));
    if (place.axis || is_too_deep)
        mil_help(fault,
                 "nest one level for each axis, as in `tensor<int32, [2, 2]>([[1, 2], [3, 4]])`");
    else
        mil_help(fault, "one number does not fill a tensor: write every element in `[…]`, or use "
                        "a scalar, which most ops broadcast");
}

static void report_wrong_form(mil_parser *p, slot place, mil_span span) {
    static const char *const forms[] = {
        [MIL_TYPE_TENSOR] = "an element, elements in `[…]`, or `BLOBFILE(…)`",
        [MIL_TYPE_LIST] = "items in `[…]`",
        [MIL_TYPE_TUPLE] = "members in `(…)`",
        [MIL_TYPE_DICT] = "`{{key, value}, …}`",
    };
    const char *name = type_text(p, place.type);
    if (place.type->kind >= MIL_COUNT(forms))
        mil_literal_fault(p, span, "`%s` has no literal: it cannot be a constant", name);
    else if (place.type->kind == MIL_TYPE_TENSOR && !place.type->rank)
        mil_literal_fault(p, span, "expected one `%s`, found `%s`", name, mil_quote(p, span));
    else
        mil_literal_fault(p, span, "expected %s for `%s`, found `%s`", forms[place.type->kind],
                          name, mil_quote(p, span));
}

static bool group_fits(mil_group_kind kind, slot place) {
    switch (kind) {
    case MIL_GROUP_ARRAY:
        return place.type->kind == MIL_TYPE_LIST ||
               (place.type->kind == MIL_TYPE_TENSOR &&
                (place.axis < place.type->rank || !mil_type_has_rank(place.type)));
    case MIL_GROUP_TUPLE: return place.type->kind == MIL_TYPE_TUPLE;
    case MIL_GROUP_BLOB: return place.type->kind == MIL_TYPE_TENSOR && !place.axis;
    default: return place.type->kind == MIL_TYPE_DICT;
    }
}

void mil_on_group_open(mil_parser *p, mil_group_kind kind, mil_span opening) {
    slot place = next_slot(p);
    if (place.type && !group_fits(kind, place)) {
        if (kind == MIL_GROUP_ARRAY && place.type->kind == MIL_TYPE_TENSOR)
            report_tensor_depth(p, place, opening, true);
        else if (kind != MIL_GROUP_DICT || !mil_report_dict_braces(p, opening))
            report_wrong_form(p, place, opening);
        place.type = NULL;
        p->has_guessed = true; // a stray bracket leaves the rest of the statement unbalanced
    }
    push_group(p, kind, place, opening);
}

static int64_t wanted_count(const mil_group *group) {
    const mil_type *type = group->type;
    switch (type->kind) {
    case MIL_TYPE_TUPLE: return type->member_count;
    case MIL_TYPE_LIST: return type->length;
    case MIL_TYPE_TENSOR:
        if (!mil_type_has_rank(type))
            return MIL_DIM_UNKNOWN;
        // Where the size is `?`, the first row sets it for the others.
        return type->dims[group->axis] < 0 && group->axis ? group[-1].row_length
                                                          : type->dims[group->axis];
    default: return MIL_DIM_UNKNOWN;
    }
}

static void check_count(mil_parser *p, mil_group *group, mil_span span) {
    int64_t wanted = wanted_count(group);
    group[-1].row_length = (int64_t)group->count;
    if (wanted < 0 || (size_t)wanted == group->count)
        return;
    if (!group->count && group->type->kind == MIL_TYPE_TENSOR && !mil_type_elements(group->type))
        return; // how deeply Apple brackets a tensor without elements is not known
    const char *where =
        group->type->rank > 1 ? mil_arena_printf(p->scratch, " along axis %u", group->axis) : "";
    mil_diagnostic *fault = mil_literal_fault(
        p, span, "`%s` has %lld item%s%s, but the literal has %zu", type_text(p, group->type),
        (long long)wanted, mil_plural((size_t)wanted), where, group->count);
    mil_help(fault, "make the type and the literal agree");
}

mil_span mil_on_group(mil_parser *p, mil_span closing) {
    mil_group *group = innermost(p);
    mil_span span = mil_span_join(group->opening, closing);
    if (group->type && !group->value->malformed)
        check_count(p, group, span);
    p->group_depth--;
    return span;
}

// Elements

mil_span mil_on_element(mil_parser *p, mil_token element) {
    slot place = next_slot(p);
    // An element that ends the file may have been cut short, which is reported as that.
    if (!place.type || p->token.kind == MIL_TOKEN_END)
        return element.span;
    if (place.type->kind != MIL_TYPE_TENSOR) {
        if (!mil_report_dict_braces(p, element.span))
            report_wrong_form(p, place, element.span);
    } else if (place.axis < place.type->rank && mil_type_has_rank(place.type)) {
        report_tensor_depth(p, place, element.span, false);
    } else {
        mil_check_element(p, place.type->dtype, element);
    }
    return element.span;
}

mil_span mil_on_typed_element(mil_parser *p, const mil_value *element) {
    // Once the value is malformed there is no slot, but a tensor's rows still have its type.
    const mil_type *wanted = next_slot(p).type;
    if (!wanted && mil_type_is_tensor(innermost(p)->type))
        wanted = innermost(p)->type;
    mil_group *value = innermost(p)->value;
    if (!value)
        return element->span;
    bool is_inline = element->form == MIL_VALUE_INLINE;
    mil_text literal =
        is_inline ? (mil_text){element->literal, element->literal_length} : mil_text_of("…");
    if (!value->malformed && element->form != MIL_VALUE_MALFORMED) {
        value->typed_elements = mil_fault(p, &mil_rule_syntax_typed_element, element->span,
                                          "an element inside a literal has no type of its own");
        mil_help(value->typed_elements,
                 "write `%s` for `%s`: the type in front covers every element",
                 mil_excerpt(p->scratch, literal), mil_quote(p, element->span));
    }
    value->malformed = true;
    if (!is_inline)
        return element->span;
    // In another type, the same digits may be another number.
    bool keeps_type =
        element->type->dtype == MIL_STRING || (wanted && wanted->dtype == element->type->dtype);
    mil_fix(value->typed_elements, keeps_type ? MIL_FIX_SAFE : MIL_FIX_UNSAFE, element->span,
            "%.*s", MIL_TEXT_ARGS(literal));
    return element->span;
}

// Values

void mil_on_value_open(mil_parser *p, mil_written_type type) {
    push_group(p, MIL_GROUP_VALUE, (slot){type.type, 0}, type.span)->malformed = !type.type;
}

mil_value mil_on_value(mil_parser *p, mil_span literal, mil_span closing) {
    const mil_group *group = &p->groups[--p->group_depth];
    mil_value value = {.type = group->type, .span = mil_span_join(group->opening, closing)};
    if (group->malformed)
        return value;
    if (group->blob) {
        value.form = MIL_VALUE_BLOB;
        value.blob = group->blob;
    } else {
        value.form = MIL_VALUE_INLINE;
        value.literal = mil_text_at(p, literal).data;
        value.literal_length = literal.end - literal.start;
        // With no space around the literal, a repeat's is found without scanning it.
        bool is_tight = literal.start == group->opening.end + 1 && literal.end == closing.start;
        if (is_tight && !group->overflows && !mil_is_seldom_repeated(value.type) &&
            mil_can_be_cached(p, value.span))
            mil_spelling_add(&p->values, &p->program->source, value.span, value.type);
    }
    return value;
}
