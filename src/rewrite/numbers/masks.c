#include <math.h>

#include "ops/query.h"
#include "graph/constant.h"
#include "rewrite/rewrites.h"

enum { FINITE_MASK = 10000 };

// The elements of a constant, with those that fp16 cannot hold made finite. NULL if it has none,
// or is a weight too large to write into the text.
static const double *finite_elements(mil_rewriter *r, const mil_operand *operand) {
    const mil_value *value = mil_operand_constant(operand);
    if (value && value->form == MIL_VALUE_BLOB &&
        mil_type_elements(value->type) > MIL_SMALL_CONSTANT)
        return NULL;
    int64_t count;
    double *numbers = mil_constant_elements(r, operand, &count);
    if (!numbers || !mil_dtype_is_float(mil_operand_type(operand)->dtype))
        return NULL;
    bool has_changed = false;
    for (int64_t i = 0; i < count; i++) {
        if (isinf(mil_round_float(mil_dtype_format(MIL_FP16), numbers[i]))) {
            numbers[i] = copysign(FINITE_MASK, numbers[i]);
            has_changed = true;
        }
    }
    return has_changed ? numbers : NULL;
}

// Gives an operand other elements. If it is written in place, or is small and has other uses, only
// this op changes; otherwise its `const` does.
static void set_elements(mil_rewriter *r, const mil_operand *operand, const double *elements) {
    mil_graph *graph = r->site.graph;
    mil_operand constant = mil_graph_tensor(graph, mil_operand_type(operand), elements);
    const mil_op *producer = mil_operand_producer(operand), *op = r->site.op;
    if (producer && (!mil_graph_uses(graph, operand->variable)->next ||
                     mil_type_elements(mil_operand_type(operand)) > MIL_SMALL_CONSTANT)) {
        mil_inserter at = mil_insert_before(graph, producer);
        mil_replace_op(graph, producer,
                       (mil_operand){.variable = mil_insert_constant(&at, constant.value)});
        return;
    }
    mil_argument *arguments =
        mil_arena_copy(r->arena, op->arguments, op->argument_count, sizeof *arguments);
    for (uint32_t i = 0; i < op->argument_count; i++)
        if (arguments[i].operands == operand)
            arguments[i].operands = &constant;
    const mil_op *copy = mil_insert_op(&r->at, op->name, arguments, op->argument_count);
    mil_replace(r, (mil_operand){.variable = copy->results});
}

void mil_rewrite_infinite_mask(mil_rewriter *r) {
    const mil_operand *operand = mil_op_operand(r->site.op, MIL_ARG_y);
    const double *elements = finite_elements(r, operand);
    if (!elements) {
        operand = mil_op_operand(r->site.op, MIL_ARG_x);
        elements = finite_elements(r, operand);
    }
    if (elements &&
        mil_offer(r, "writes ±10000", "the constant only masks numbers far smaller than that"))
        set_elements(r, operand, elements);
}
