// The protobuf of an ML Program is decoded, as it is, into a tree with only what the printer reads.
// Lowering makes Apple's changes to that tree, and the printer writes it out. Checking starts from
// the text. To write a program, raising undoes those changes, and the tree is encoded.
//
// Users' bytes enter the tree only through mil_protobuf_name and mil_protobuf_put_string, so they
// cannot change the structure of the text. After a fault on the wire the tree has holes.
#pragma once

#include "ast/program.h"
#include "base/buffer.h"
#include "model/protobuf/schema.h"
#include "model/protobuf/wire.h"

typedef struct {
    mil_wire *wire;
    mil_arena *arena;
    mil_program program;
    mil_symbols respelled;    // names that are no identifiers; the meaning is the original mil_text
    mil_text first_respelled; // as the protobuf has it
    mil_symbols tensor_types; // by their bytes, each meaning its type
    mil_buffer literal;       // the one under construction
    size_t room;              // for literals: a few bytes can describe an endless one
} mil_protobuf_decoder;

// For a Model message, which may be absent. It allocates from the wire's arena.
mil_protobuf_decoder mil_new_protobuf_decoder(mil_wire *wire, mil_text model);

// Each op of a decoded or raised tree knows the message that it came from, if any.
typedef struct {
    mil_op op;
    mil_text message;
} mil_protobuf_op;

mil_op *mil_new_protobuf_op(mil_arena *arena, mil_text message);

static inline mil_text mil_op_message(const mil_op *op) {
    return op ? ((const mil_protobuf_op *)op)->message : (mil_text){0};
}

static inline bool mil_op_is(const mil_op *op, const char *name) {
    return mil_text_is(mil_symbol_text(op->name), name);
}

// NULL if it has none such, or is NULL.
const mil_argument *mil_argument_named(const mil_op *op, const char *name);

// The 18 of a valid opset's tag `ios18`.
static inline int mil_opset_release(const mil_symbol *tag) {
    return (int)mil_parse_int64(mil_text_of(tag->text + strlen("ios")));
}

// Each name means its function.
mil_symbols mil_index_functions(mil_arena *arena, const mil_program *program);

// NULL if the name is not there.
static inline void *mil_meaning_of(const mil_symbols *symbols, mil_text name) {
    const mil_symbol *symbol = mil_symbol_find(symbols, name);
    return symbol ? symbol->meaning : NULL;
}

// Bytes that an identifier cannot have are spelled `@2E`.
mil_symbol *mil_protobuf_name(mil_protobuf_decoder *decoder, mil_text name);
// With its quotes.
void mil_protobuf_put_string(mil_buffer *out, mil_text string);

void mil_add_attribute(mil_protobuf_decoder *decoder, mil_attributes *attributes, const char *name,
                       mil_value value);

// False, with a fault, if the literal under construction and `more` bytes are too many.
bool mil_protobuf_has_room(mil_protobuf_decoder *decoder, size_t more);
// Makes a value of what has been written to decoder->literal, and empties that.
mil_value mil_protobuf_take_literal(mil_protobuf_decoder *decoder, const mil_type *type);
