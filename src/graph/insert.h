// The one way to make an op outside the parser. Defaults are filled in, the op is validated as a
// written one would be, and its types are inferred. An op that fails is refused: see edit.h.
//
//     mil_inserter at = mil_insert_before(graph, op);
//     mil_operand half = mil_graph_scalar(graph, MIL_FP16, 0.5);
//     mil_replace_op(graph, op, MIL_INSERT(&at, mul, {MIL_ARG_x, x}, {MIL_ARG_y, half}));
#pragma once

#include "graph/graph.h"

typedef struct {
    mil_graph *graph;
    const mil_op *before; // NULL for the end of the block that runs
    mil_text stem;        // of the results' names
    bool labels;          // each op gets a `name` attribute, as Apple's have
    // A tensor always gets a `const`: the ANE's compiler is recorded to take only a scalar written
    // in place. With this, a scalar gets one too.
    bool names_scalars;
} mil_inserter;

// The new ops are named and labelled after the op.
mil_inserter mil_insert_before(mil_graph *graph, const mil_op *op);

const mil_op *mil_insert_op(const mil_inserter *at, const mil_symbol *name,
                            const mil_argument *arguments, size_t count);
const mil_variable *mil_insert_constant(const mil_inserter *at, const mil_value *value);

// Neighbours with the same name make a list of operands. An empty operand is left out.
typedef struct {
    mil_parameter_name name;
    mil_operand operand;
} mil_named_operand;

// Gives the first result, or an empty operand for an op without one.
mil_operand mil_insert(const mil_inserter *at, mil_op_kind kind, const mil_named_operand *operands,
                       size_t count);
#define MIL_INSERT(at, op, ...)                                                                    \
    mil_insert(at, MIL_OP_##op, (const mil_named_operand[]){__VA_ARGS__},                          \
               sizeof((const mil_named_operand[]){__VA_ARGS__}) / sizeof(mil_named_operand))

// Whether the attribute is a parameter that is written in `[ ]`, which no heir takes over.
bool mil_is_parameter_of(const mil_op *op, const mil_attribute *attribute);

// Erases an op of one result, whose uses read `value` instead. The op that was last inserted before
// it, or else an `identity`, becomes its heir: it takes the result's name and the attributes.
void mil_replace_op(mil_graph *graph, const mil_op *op, mil_operand value);
