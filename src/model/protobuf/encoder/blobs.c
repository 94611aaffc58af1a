#include "model/protobuf/encoder/blobs.h"

#include "base/limits.h"
#include "model/protobuf/encoder/fields.h"
#include "model/protobuf/schema.h"

// Each level of blocks, values or types takes a few messages.
enum { LAST_FIELD = 5, DEEPEST_MESSAGE = 8 * MIL_MAX_NESTING };

typedef enum {
    OPAQUE,
    PROGRAM,
    FUNCTION_ENTRY,
    FUNCTION,
    BLOCK_ENTRY,
    BLOCK,
    OP,
    ARGUMENT_ENTRY,
    ARGUMENT,
    BINDING,
    ATTRIBUTE,
    VALUE,
    BLOB,
    IMMEDIATE,
    ITEMS,
    PAIRS,
    PAIR,
    VARIABLE,
    TYPE,
    TENSOR,
    MEMBERS,
    DICT,
    KIND_COUNT,
} message_kind;

// The kind of message in each field through which a blob can be reached.
static const uint8_t contents[KIND_COUNT][LAST_FIELD + 1] = {
    [PROGRAM] = {[PROGRAM_FUNCTIONS] = FUNCTION_ENTRY, [PROGRAM_ATTRIBUTES] = ATTRIBUTE},
    [FUNCTION_ENTRY] = {[MAP_VALUE] = FUNCTION},
    [FUNCTION] = {[FUNCTION_INPUTS] = VARIABLE,
                  [FUNCTION_BLOCKS] = BLOCK_ENTRY,
                  [FUNCTION_ATTRIBUTES] = ATTRIBUTE},
    [BLOCK_ENTRY] = {[MAP_VALUE] = BLOCK},
    [BLOCK] = {[BLOCK_INPUTS] = VARIABLE, [BLOCK_OPS] = OP, [BLOCK_ATTRIBUTES] = ATTRIBUTE},
    [OP] = {[OP_ARGUMENTS] = ARGUMENT_ENTRY,
            [OP_RESULTS] = VARIABLE,
            [OP_BLOCKS] = BLOCK,
            [OP_ATTRIBUTES] = ATTRIBUTE},
    [ARGUMENT_ENTRY] = {[MAP_VALUE] = ARGUMENT},
    [ARGUMENT] = {[WRAPPED] = BINDING},
    [BINDING] = {[BINDING_VALUE] = VALUE},
    [ATTRIBUTE] = {[MAP_VALUE] = VALUE},
    [VALUE] = {[VALUE_TYPE] = TYPE, [VALUE_IMMEDIATE] = IMMEDIATE, [VALUE_BLOB] = BLOB},
    [IMMEDIATE] = {[IMMEDIATE_TUPLE] = ITEMS, [IMMEDIATE_LIST] = ITEMS, [IMMEDIATE_DICT] = PAIRS},
    [ITEMS] = {[WRAPPED] = VALUE},
    [PAIRS] = {[WRAPPED] = PAIR},
    [PAIR] = {[PAIR_KEY] = VALUE, [PAIR_VALUE] = VALUE},
    [VARIABLE] = {[VARIABLE_TYPE] = TYPE},
    [TYPE] = {[TYPE_TENSOR] = TENSOR,
              [TYPE_LIST] = MEMBERS,
              [TYPE_TUPLE] = MEMBERS,
              [TYPE_DICT] = DICT,
              [TYPE_STATE] = MEMBERS},
    [TENSOR] = {[TENSOR_ATTRIBUTES] = ATTRIBUTE},
    [MEMBERS] = {[WRAPPED] = TYPE},
    [DICT] = {[PAIR_KEY] = TYPE, [PAIR_VALUE] = TYPE},
};

typedef struct {
    mil_buffer *out;
    mil_wire *wire;
    void (*visit)(void *context, mil_blob_reference *reference);
    void *context;
} walker;

static void walk_blob(const walker *w, mil_text value, mil_text blob) {
    mil_blob_reference reference = {mil_wire_bytes(w->wire, value, VALUE_TYPE),
                                    mil_wire_bytes(w->wire, blob, BLOB_PATH),
                                    mil_wire_number(w->wire, blob, BLOB_OFFSET)};
    if (!w->wire->fault)
        w->visit(w->context, &reference);
    if (!w->out)
        return;
    mil_put_string(w->out, BLOB_PATH, reference.path);
    mil_put_integer(w->out, BLOB_OFFSET, (int64_t)reference.offset);
    MIL_PUT_FIELDS_BUT(w->out, w->wire, blob, BLOB_PATH, BLOB_OFFSET);
}

static void walk(const walker *w, message_kind kind, mil_text message, unsigned depth) {
    if (depth == DEEPEST_MESSAGE)
        mil_wire_exceed(w->wire, "the model is nested more than %d deep", MIL_MAX_NESTING);
    mil_text rest = message;
    for (mil_wire_field field; mil_wire_next_field(w->wire, &rest, &field);) {
        message_kind inner = field.content.data && field.number <= LAST_FIELD
                                 ? contents[kind][field.number]
                                 : OPAQUE;
        if (inner == OPAQUE) {
            if (w->out)
                mil_put_text(w->out, field.whole);
            continue;
        }
        size_t opened = w->out ? mil_open_field(w->out, field.number) : 0;
        if (inner == BLOB)
            walk_blob(w, message, field.content);
        else
            walk(w, inner, field.content, depth + 1);
        if (w->out)
            mil_close_field(w->out, opened);
    }
}

void mil_visit_blobs(mil_buffer *out, mil_wire *wire, mil_text program,
                     void (*visit)(void *context, mil_blob_reference *reference), void *context) {
    walk(&(walker){out, wire, visit, context}, PROGRAM, program, 0);
}
