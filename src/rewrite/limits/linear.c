// A `linear` with too many outputs, as a `conv`: some chips take more channels than columns. The
// result is then only transposed, which they do at far greater lengths.
#include "ops/query.h"
#include "rewrite/limits/constants.h"
#include "rewrite/limits/layout.h"
#include "rewrite/limits/sizes.h"
#include "rewrite/limits/variant.h"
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
        !mil_offer(r, "writes it as a pointwise `conv`, whose channels may be so many", NULL))
        return;
    // At the result's own rank, the `transpose` gives the output itself.
    mil_shape shape = {3, {1, rows, depth}}, kernel = {3, {columns, depth, 1}};
    if (x->rank == 3 || x->rank == 4) {
        mil_shape_of(&shape, x);
        if (x->rank == 4)
            mil_shape_push(&kernel, 1);
    }
    uint32_t last = shape.rank - 1;
    mil_operand image = mil_make_reshape(r, mil_argument_of(r, MIL_ARG_x), shape.dims, shape.rank);
    image = mil_make_swap(r, image, 1, last);
    mil_operand filters = mil_rearrange_rows(r, *weight, NULL, &kernel);
    image = MIL_MAKE(r, conv, {MIL_ARG_x, image}, {MIL_ARG_weight, filters},
                     {MIL_ARG_bias, mil_parameter_of(r->site.op, MIL_ARG_bias)});
    mil_replace(r, mil_make_reshape(r, mil_make_swap(r, image, 1, last), y->dims, y->rank));
}
