// An ML Program is transcribed in two steps: the protobuf is decoded into a draft, a tree with
// only what the printer reads, and the printer writes that out. Checking starts from the text.
//
// Users' bytes enter a draft only through mil_draft_name and mil_draft_put_string, so they cannot
// change the structure of the text. After a fault on the wire a draft has holes, and is dropped.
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
    mil_symbols tensor_types; // by their bytes, each meaning its type
    mil_buffer literal;       // the one under construction
    size_t room;              // for literals: a few bytes can describe an endless one
} mil_draft;

// function.c
void mil_draft_program(mil_draft *draft, mil_text message, mil_text description);

// rewrite.c
void mil_draft_complete_resample(mil_draft *draft, mil_op *op);
// Core ML picks a classifier's label itself, so the function ends with the probabilities.
void mil_draft_drop_classify(mil_draft *draft, mil_block *block);

// numbering.c
void mil_draft_number_names(mil_draft *draft, const mil_function *function);

// name.c. Bytes that an identifier cannot have are spelled `@2E`.
mil_symbol *mil_draft_name(mil_draft *draft, mil_text name);
// With its quotes.
void mil_draft_put_string(mil_buffer *out, mil_text string);

// type.c. Never NULL.
const mil_type *mil_draft_type(mil_draft *draft, mil_text type);

// value.c
mil_value mil_draft_value(mil_draft *draft, mil_text value);
// There is room for two more.
mil_attribute *mil_draft_attributes(mil_draft *draft, mil_text owner, uint32_t field,
                                    uint32_t *count);
// Takes what has been written to draft->literal.
mil_value mil_draft_finish_value(mil_draft *draft, const mil_type *type);
// False, with a fault, if the literal under construction and `more` bytes are too many.
bool mil_draft_has_room(mil_draft *draft, size_t more);

// tensor.c. Writes to draft->literal.
void mil_draft_put_tensor(mil_draft *draft, const mil_type *type, mil_text tensor);

// flexible.c. Makes FlexibleShapeInformation from the features in `field` of a description.
// False if no input is flexible.
bool mil_draft_flexible_shapes(mil_draft *draft, const mil_function *function, mil_text description,
                               uint32_t field, mil_value *shapes);

// optional.c. Makes CoreML_InputDefaultValues likewise. False if no input is optional.
bool mil_draft_input_defaults(mil_draft *draft, mil_text description, uint32_t field,
                              mil_value *defaults);
