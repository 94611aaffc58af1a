// A `linear` with too many outputs, as a `conv`: some chips take more channels than columns. The
// result is then only transposed and reshaped, which they do at any length.
#include "ops/query.h"
#include "rewrite/limits/constants.h"
#include "rewrite/limits/copies.h"
#include "rewrite/limits/layout.h"
#include "rewrite/limits/sizes.h"
#include "rewrite/make.h"
#include "rewrite/rewrites.h"

static bool is_only_returned(const mil_graph *graph, const mil_variable *value) {
    for (const mil_operand_use *use = mil_graph_uses(graph, value); use; use = use->next)
        if (use->user)
            return false;
    return true;
}

// The weight keeps its bytes, so one that is an embedding table too stays shared.
void mil_rewrite_linear_as_conv(mil_rewriter *r) {
    const mil_target *target = &r->site.target;
    const mil_operand *weight = mil_op_operand(r->site.op, MIL_ARG_weight);
    const mil_type *x = mil_type_of(r->call, MIL_ARG_x), *y = r->result;
    int64_t rows = mil_dims_product(x->dims, x->rank - 1), depth = mil_dim_from_end(x, 1);
    int64_t columns = mil_dim_from_end(y, 1);
    if (!mil_has_graph(r) || !is_only_returned(r->site.graph, r->site.op->results) ||
        !mil_can_rearrange_rows(weight) || !mil_can_reshape(x, y->dims, y->rank) || depth < 1 ||
        depth > mil_safe_size(target, MIL_LIMIT_conv_channels) || rows > mil_longest_axis(target) ||
        columns > mil_largest_size(target, MIL_LIMIT_channels) ||
        !mil_offer(r, "writes it as a 1×1 `conv`, whose channels may be so many", NULL))
        return;
    mil_operand image = MIL_RESHAPE(r, mil_argument_of(r, MIL_ARG_x), 1, rows, 1, depth);
    image = mil_make_swap(r, image, 1, 3);
    mil_operand kernel =
        mil_rearrange_rows(r, *weight, NULL, &(mil_shape){4, {columns, depth, 1, 1}});
    image = MIL_MAKE(r, conv, {MIL_ARG_x, image}, {MIL_ARG_weight, kernel},
                     {MIL_ARG_bias, mil_parameter_of(r->site.op, MIL_ARG_bias)});
    mil_replace(r, mil_make_reshape(r, mil_make_swap(r, image, 1, 3), y->dims, y->rank));
}
