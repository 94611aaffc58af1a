// Fewer axes for the same work: neighbouring axes that an op treats alike become one.
#include "graph/edit.h"
#include "ops/query.h"
#include "rewrite/limits/layout.h"
#include "rewrite/limits/sizes.h"
#include "rewrite/limits/variant.h"
#include "rewrite/make.h"
#include "rewrite/rewrites.h"

// Products

// The type with axes `axis` and `axis + 1`, of `rank` in all, as one. It broadcasts to that rank.
static mil_shape merged_shape(const mil_type *type, uint32_t rank, uint32_t axis) {
    mil_shape shape = {0};
    for (uint32_t i = 0; i < rank; i++) {
        int64_t size = i + type->rank < rank ? 1 : mil_dim_from_end(type, rank - i);
        if (i == axis + 1)
            shape.dims[axis] = mil_dim_multiply(shape.dims[axis], size);
        else
            mil_shape_push(&shape, size);
    }
    return shape;
}

// An operand has both axes in full, or broadcasts over both.
static bool can_merge(const mil_rewriter *r, const mil_type *operand, uint32_t axis) {
    uint32_t rank = r->result->rank;
    int64_t size = merged_shape(operand, rank, axis).dims[axis];
    int64_t whole = merged_shape(r->result, rank, axis).dims[axis];
    return mil_type_elements(operand) > 0 && (size == 1 || size == whole) &&
           whole <= mil_longest_axis(&r->site.target);
}

// One of too low a rank to have these axes stays as it is.
static mil_operand with_axes_merged(mil_rewriter *r, mil_parameter_name name, uint32_t axis) {
    mil_operand x = mil_argument_of(r, name);
    uint32_t rank = r->result->rank;
    if (mil_value_type(x)->rank + axis + 2 <= rank)
        return x;
    mil_shape shape = merged_shape(mil_value_type(x), rank, axis);
    return mil_make_reshape(r, x, shape.dims, shape.rank);
}

void mil_rewrite_product_rank(mil_rewriter *r) {
    const mil_type *x = mil_type_of(r->call, MIL_ARG_x), *y = mil_type_of(r->call, MIL_ARG_y);
    uint32_t rank = r->result->rank, axis = 0;
    if (x->rank < 2 || (y && y->rank < 2) ||
        rank != mil_safe_size(&r->site.target, MIL_LIMIT_product_rank) + 1)
        return;
    while (axis + 3 < rank && (!can_merge(r, x, axis) || (y && !can_merge(r, y, axis))))
        axis++;
    if (axis + 3 >= rank || !mil_offer(r, "does so", NULL))
        return;
    mil_overrides operands = {0};
    mil_override(r, &operands, MIL_ARG_x, with_axes_merged(r, MIL_ARG_x, axis));
    if (y)
        mil_override(r, &operands, MIL_ARG_y, with_axes_merged(r, MIL_ARG_y, axis));
    mil_replace(
        r, mil_make_reshape(r, mil_make_variant(r, r->site.op, &operands), r->result->dims, rank));
}

// Permutations, as of windows or patches

static const mil_op *only_reader(const mil_graph *graph, const mil_op *op, mil_op_kind kind) {
    const mil_operand_use *use = mil_graph_uses(graph, op->results);
    const mil_op *reader = use && !use->next ? use->user : NULL;
    return mil_op_kind_of(reader) == kind && !reader->extras && reader->result_count == 1 &&
                   use->operand == mil_op_operand(reader, MIL_ARG_x)
               ? reader
               : NULL;
}

// Each step puts in its place the next run of axes that stay together.
static mil_operand permuted_in_steps(mil_rewriter *r, mil_operand x, const mil_type *type,
                                     const mil_ints *perm) {
    uint32_t rank = type->rank;
    int64_t order[MIL_MAX_RANK] = {0}, sizes[MIL_MAX_RANK];
    for (uint32_t i = 0; i < rank; i++)
        order[i] = i;
    for (uint32_t to = 0; to < rank;) {
        uint32_t from = to, count = 1;
        while (order[from] != perm->items[to])
            from++;
        while (from + count < rank && order[from + count] == perm->items[to + count])
            count++;
        for (uint32_t i = 0; i < rank; i++)
            sizes[i] = type->dims[order[i]];
        x = mil_make_exchange(
            r, x,
            (int64_t[]){mil_dims_product(sizes, to), mil_dims_product(sizes + to, from - to),
                        mil_dims_product(sizes + from, count),
                        mil_dims_product(sizes + from + count, rank - from - count)});
        memmove(order + to + count, order + to, (from - to) * sizeof *order);
        memcpy(order + to, perm->items + to, count * sizeof *order);
        to += count;
    }
    return x;
}

void mil_rewrite_permutation(mil_rewriter *r) {
    if (!mil_has_graph(r))
        return;
    mil_graph *graph = r->site.graph;
    const mil_op *first = r->site.op, *transpose = only_reader(graph, first, MIL_OP_transpose);
    const mil_op *last = transpose ? only_reader(graph, transpose, MIL_OP_reshape) : NULL;
    int64_t most = mil_safe_size(&r->site.target, MIL_LIMIT_rank);
    mil_ints perm;
    uint64_t all;
    if (!last || mil_type_elements(r->result) < 0 || mil_type_of(r->call, MIL_ARG_x)->rank > most ||
        !mil_bind_op(r, transpose) ||
        !mil_axes_of(r->call, MIL_ARG_perm, r->result->rank, &perm, &all) || !mil_bind_op(r, last))
        return;
    const mil_type *result = r->call->results.items[0];
    if (result->rank > most || mil_type_elements(result) < 0 ||
        !mil_offer(r, "permutes in steps of fewer axes", NULL))
        return;
    r->at = mil_insert_before(graph, last);
    mil_operand x = permuted_in_steps(r, mil_argument_of(r, MIL_ARG_x), r->result, &perm);
    mil_replace_op(graph, last, mil_make_reshape(r, x, result->dims, result->rank));
    mil_graph_erase(graph, transpose);
    mil_graph_erase(graph, first);
}
