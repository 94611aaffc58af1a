// A function in a form that can be changed: ops in linked lists, and a list of uses for each value.
//
// Ops and values are the tree's own records, so whatever reads a tree reads a graph: inference, the
// rules, the printer. They are changed only through edit.h and insert.h.
#pragma once

#include "ast/program.h"
#include "ops/call.h"

typedef struct mil_graph mil_graph;

// A weight that a rewrite makes. It has at least one element.
typedef struct {
    const mil_type *type;
    // Its packed elements. If NULL, they are those of `source` from byte `start` on, times
    // `factor`, which is 1 for all but fp16.
    const uint8_t *bytes;
    const mil_blob *source;
    uint64_t start;
    double factor;
} mil_new_weight;

// How a graph reaches the weight files, of which it knows nothing.
typedef struct {
    // The blob's packed elements, in the arena; NULL if they cannot be had.
    const uint8_t *(*read)(void *context, mil_arena *arena, const mil_blob *blob);
    // Stores the weight, and gives its path and offset for BLOBFILE; NULL if it cannot.
    const char *(*add)(void *context, mil_arena *arena, const mil_new_weight *weight,
                       uint64_t *offset);
    void *context;
} mil_weight_source;

// A copy of one of the program's functions, broken or not. The program must outlive it. `weights`
// may be NULL.
mil_graph *mil_graph_of(mil_arena *arena, const mil_program *program, const mil_function *function,
                        const mil_weight_source *weights);
// A function with no inputs, ops or outputs yet.
mil_graph *mil_graph_new(mil_arena *arena, const mil_program *program, const mil_symbol *name,
                         const mil_symbol *opset_tag);

// The graph as a tree, good until the next change. It takes a walk, and numbers the ops anew.
const mil_function *mil_graph_function(mil_graph *graph);

// The copies of an op and a variable of the function as written.
const mil_op *mil_graph_op(const mil_graph *graph, const mil_op *written);
const mil_variable *mil_graph_variable(const mil_graph *graph, const mil_variable *written);
// The op as written that a graph's op is the copy or the replacement of; NULL for any other.
const mil_op *mil_op_origin(const mil_op *op);

size_t mil_graph_input_count(const mil_graph *graph);
const mil_variable *mil_graph_input(const mil_graph *graph, size_t index);

// The ops of the block that runs, in order; NULL past either end.
const mil_op *mil_graph_first_op(const mil_graph *graph);
const mil_op *mil_graph_last_op(const mil_graph *graph);
// Within any block.
const mil_op *mil_op_next(const mil_op *op);
const mil_op *mil_op_previous(const mil_op *op);

// One reading of a value: an op's operand, or a block's output.
typedef struct mil_operand_use {
    mil_operand *operand;
    const mil_op *user; // of a nested block's output, its owner; NULL for the function's output
    struct mil_operand_use *previous, *next;
} mil_operand_use;

// In no particular order; NULL if there is none.
const mil_operand_use *mil_graph_uses(const mil_graph *graph, const mil_variable *variable);
size_t mil_graph_output_count(const mil_graph *graph);
const mil_operand_use *mil_graph_output(const mil_graph *graph, size_t index);

// The op bound to its signature and inferred, for ops/arguments.h to read; NULL if it is invalid.
// Good until the next call, whatever is inserted meanwhile.
mil_call *mil_graph_call(mil_graph *graph, const mil_op *op);

mil_types *mil_graph_types(mil_graph *graph);
