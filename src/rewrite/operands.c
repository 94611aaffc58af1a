#include "rewrite/operands.h"

#include "graph/constant.h"
#include "graph/weight.h"
#include "ops/query.h"

mil_operand mil_make_copy(mil_rewriter *r, const mil_op *op, const mil_substitution *changes,
                          size_t count) {
    mil_argument *arguments =
        mil_arena_copy(r->arena, op->arguments, op->argument_count, sizeof *arguments);
    size_t next = 0;
    for (mil_argument *it = arguments; it < arguments + op->argument_count; it++) {
        mil_operand *operands =
            mil_arena_copy(r->arena, it->operands, it->operand_count, sizeof *operands);
        for (uint32_t i = 0; i < it->operand_count; i++)
            if (next < count && changes[next].old == &it->operands[i])
                operands[i] = changes[next++].new;
        it->operands = operands;
    }
    const mil_op *copy = mil_insert_op(&r->at, op->name, arguments, op->argument_count);
    return (mil_operand){.variable = copy->results};
}

void mil_set_elements(mil_rewriter *r, const mil_op *op, const mil_operand *operand,
                      const double *elements) {
    mil_graph *graph = r->site.graph;
    const mil_type *type = mil_operand_type(operand);
    mil_operand constant = mil_graph_tensor(graph, type, elements);
    const mil_value *old = mil_operand_constant(operand);
    if (old && old->form == MIL_VALUE_BLOB)
        constant = mil_graph_weight(graph, type, constant.value->bytes);
    const mil_op *producer = mil_operand_producer(operand);
    if (mil_op_kind_of(producer) == MIL_OP_const &&
        (!mil_graph_uses(graph, operand->variable)->next ||
         mil_type_elements(type) > MIL_SMALL_CONSTANT)) {
        r->at = mil_insert_before(graph, producer);
        mil_replace_op(graph, producer,
                       (mil_operand){.variable = mil_insert_constant(&r->at, constant.value)});
        return;
    }
    r->at = mil_insert_before(graph, op);
    mil_replace_op(graph, op, mil_make_copy(r, op, &(mil_substitution){operand, constant}, 1));
}
