#include "model/protobuf/draft.h"

#include <inttypes.h>

#include "ast/printer.h"

static void put_literal(mil_draft *draft, const mil_type *type, mil_text value);

bool mil_draft_has_room(mil_draft *draft, size_t more) {
    if (draft->literal.length + more > draft->room)
        mil_wire_exceed(draft->wire, "the model's constants are too large to write out as text");
    return !draft->wire->fault;
}

mil_value mil_draft_finish_value(mil_draft *draft, const mil_type *type) {
    mil_value value = {.type = type, .form = MIL_VALUE_INLINE};
    if (mil_draft_has_room(draft, 0)) {
        mil_text text = mil_buffer_text(&draft->literal);
        value.literal = mil_arena_string(draft->arena, text.data, text.length);
        value.literal_length = (uint32_t)text.length;
        draft->room -= text.length;
    }
    draft->literal.length = 0;
    return value;
}

static void open_scalar(mil_draft *draft, const char *before, mil_dtype dtype) {
    mil_put(&draft->literal, before);
    mil_print_type(&draft->literal, mil_tensor_type(&draft->program.types, dtype, 0, NULL),
                   draft->program.minor_version);
    mil_put_char(&draft->literal, '(');
}

static void put_blob(mil_draft *draft, mil_text blob) {
    open_scalar(draft, "BLOBFILE(path = ", MIL_STRING);
    mil_draft_put_string(&draft->literal, mil_wire_bytes(draft->wire, blob, BLOB_PATH));
    open_scalar(draft, "), offset = ", MIL_UINT64);
    mil_putf(&draft->literal, "%" PRIu64 "))", mil_wire_number(draft->wire, blob, BLOB_OFFSET));
}

// coremltools writes the items of a list of int64 as int32.
static bool can_stand_for(const mil_type *own, const mil_type *declared) {
    if (own->kind != MIL_TYPE_TENSOR || declared->kind != MIL_TYPE_TENSOR)
        return mil_type_agrees(own, declared);
    return own->dtype == declared->dtype ||
           (mil_dtype_is_integer(own->dtype) && mil_dtype_is_integer(declared->dtype));
}

// An item has a type of its own, which the text drops.
static void put_item(mil_draft *draft, const mil_type *declared, mil_text item) {
    mil_buffer unfinished = draft->literal; // a type's attributes are literals too
    draft->literal = (mil_buffer){.arena = draft->arena};
    const mil_type *own = mil_draft_type(draft, mil_wire_bytes(draft->wire, item, VALUE_TYPE));
    mil_arena_release(draft->literal.data);
    draft->literal = unfinished;
    if (can_stand_for(own, declared))
        put_literal(draft, own, item);
    else
        mil_wire_fail(draft->wire, "an item of a constant is not of the declared type");
}

static void put_pair(mil_draft *draft, const mil_type *dict, mil_text pair) {
    mil_put_char(&draft->literal, '{');
    put_item(draft, dict->members[0], mil_wire_bytes(draft->wire, pair, PAIR_KEY));
    mil_put(&draft->literal, ", ");
    put_item(draft, dict->members[1], mil_wire_bytes(draft->wire, pair, PAIR_VALUE));
    mil_put_char(&draft->literal, '}');
}

static void put_items(mil_draft *draft, const mil_type *type, mil_text items, const char *pair) {
    bool is_tuple = type->kind == MIL_TYPE_TUPLE;
    if (is_tuple && mil_wire_count(draft->wire, items, WRAPPED) != type->member_count)
        mil_wire_fail(draft->wire, "a tuple has more or fewer items than its type");
    mil_put_char(&draft->literal, pair[0]);
    mil_text item;
    for (size_t i = 0; mil_wire_next(draft->wire, &items, WRAPPED, &item); i++) {
        mil_put(&draft->literal, i ? ", " : "");
        if (type->kind == MIL_TYPE_DICT)
            put_pair(draft, type, item);
        else
            put_item(draft, type->members[is_tuple ? i : 0], item);
    }
    mil_put_char(&draft->literal, pair[1]);
}

static void put_immediate(mil_draft *draft, const mil_type *type, mil_text immediate) {
    mil_text content;
    uint32_t kind =
        mil_wire_one_of(draft->wire, immediate, IMMEDIATE_TENSOR, IMMEDIATE_DICT, &content);
    // What is empty may be left out altogether.
    if (type->kind == MIL_TYPE_TENSOR && (!kind || kind == IMMEDIATE_TENSOR))
        mil_draft_put_tensor(draft, type, content);
    else if (type->kind == MIL_TYPE_LIST && (!kind || kind == IMMEDIATE_LIST))
        put_items(draft, type, content, "[]");
    else if (type->kind == MIL_TYPE_DICT && (!kind || kind == IMMEDIATE_DICT))
        put_items(draft, type, content, "{}");
    else if (type->kind == MIL_TYPE_TUPLE && kind == IMMEDIATE_TUPLE)
        put_items(draft, type, content, "()");
    else
        mil_wire_fail(draft->wire, "a constant is not the %s that its type says",
                      mil_type_kind_name(type->kind));
}

static void put_literal(mil_draft *draft, const mil_type *type, mil_text value) {
    if (!mil_wire_enter(draft->wire))
        return;
    mil_text content;
    if (mil_wire_one_of(draft->wire, value, VALUE_IMMEDIATE, VALUE_BLOB, &content) != VALUE_BLOB)
        put_immediate(draft, type, content);
    else if (type->kind == MIL_TYPE_TENSOR)
        put_blob(draft, content);
    else
        mil_wire_fail(draft->wire, "a %s is said to be in a weight file",
                      mil_type_kind_name(type->kind));
    mil_wire_leave(draft->wire);
}

mil_value mil_draft_value(mil_draft *draft, mil_text value) {
    const mil_type *type = mil_draft_type(draft, mil_wire_bytes(draft->wire, value, VALUE_TYPE));
    put_literal(draft, type, value);
    return mil_draft_finish_value(draft, type);
}

mil_attribute *mil_draft_attributes(mil_draft *draft, mil_text owner, uint32_t field,
                                    uint32_t *count) {
    mil_attribute *attributes =
        MIL_NEW(draft->arena, mil_attribute, mil_wire_count(draft->wire, owner, field) + 2);
    *count = 0;
    for (mil_text key, value; mil_wire_next_entry(draft->wire, &owner, field, &key, &value);)
        attributes[(*count)++] =
            (mil_attribute){mil_draft_name(draft, key), mil_draft_value(draft, value)};
    return attributes;
}
