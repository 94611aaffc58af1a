#include "rewrite/rewriter.h"

#include "graph/constant.h"
#include "graph/edit.h"
#include "ops/defaults.h"
#include "ops/query.h"

// A rewrite would settle such an argument at its default, and leave no trace of the guess.
static bool lacks_deciding_argument(const mil_call *call) {
    for (uint32_t i = 0; i < call->definition->parameter_count; i++) {
        const mil_parameter *parameter = &call->definition->parameters[i];
        if (!call->bindings[i].operands && parameter->presence != MIL_OPTIONAL &&
            !mil_default_is_neutral(call, parameter))
            return true;
    }
    return false;
}

bool mil_bind_op(mil_rewriter *r, const mil_op *op) {
    if (r->site.graph)
        r->call = mil_graph_call(r->site.graph, op);
    else if (!op->broken && mil_infer_op(r->checker, op) && r->checker->call.is_inferred)
        r->call = &r->checker->call;
    else
        r->call = NULL;
    return r->call && !lacks_deciding_argument(r->call);
}

bool mil_has_graph(mil_rewriter *r) {
    r->needs_graph |= !r->site.graph;
    return r->site.graph;
}

bool mil_offer(mil_rewriter *r, const char *summary, const char *assumption) {
    r->offer = (mil_rewrite_offer){summary, assumption};
    return r->builds;
}

// Each op that shares a constant may read all of it.
static bool is_cheap_to_read(mil_rewriter *r, const mil_operand *operand, int64_t count) {
    enum { MOST_ELEMENTS_READ = 1 << 20 };
    if (count <= MIL_SMALL_CONSTANT || !operand->variable)
        return count <= MOST_ELEMENTS_READ;
    if (!mil_has_graph(r))
        return false;
    int64_t total = 0;
    for (const mil_operand_use *use = mil_graph_uses(r->site.graph, operand->variable);
         use && total <= MOST_ELEMENTS_READ; use = use->next)
        total = mil_dim_add(total, count);
    return total <= MOST_ELEMENTS_READ;
}

double *mil_constant_elements(mil_rewriter *r, const mil_operand *operand, int64_t *count) {
    const mil_value *value = mil_operand_constant(operand);
    if (!value || !mil_type_is_tensor(value->type) ||
        !mil_type_equal(value->type, mil_operand_type(operand)))
        return NULL;
    *count = mil_type_elements(value->type);
    if (*count <= 0 || !is_cheap_to_read(r, operand, *count) ||
        (value->form == MIL_VALUE_INLINE && !mil_literal_of(operand)))
        return NULL;
    r->needs_graph |= !r->site.graph && value->form == MIL_VALUE_BLOB;
    mil_elements elements =
        mil_value_elements(r->site.graph ? mil_graph_constant(r->site.graph, operand) : value);
    double *numbers = MIL_NEW(r->arena, double, (size_t)*count);
    for (int64_t i = 0; i < *count; i++)
        if (!mil_next_float(&elements, &numbers[i]))
            return NULL;
    return numbers;
}

double *mil_argument_elements(mil_rewriter *r, mil_parameter_name name, int64_t *count) {
    return mil_constant_elements(r, mil_op_operand(r->site.op, name), count);
}

mil_operand mil_shared_operand(mil_rewriter *r, const mil_operand *operand) {
    if (operand->value && operand->value->type->rank)
        return (mil_operand){.variable = mil_insert_constant(&r->at, operand->value)};
    return *operand;
}

mil_operand mil_argument_of(mil_rewriter *r, mil_parameter_name name) {
    const mil_operand *operand = mil_op_operand(r->site.op, name);
    return operand ? mil_shared_operand(r, operand) : (mil_operand){0};
}

void mil_replace(mil_rewriter *r, mil_operand value) {
    mil_replace_op(r->site.graph, r->site.op, value);
}
