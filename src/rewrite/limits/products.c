// A product or a `conv` in parts, where it is the op that is too large and not its tensors.
#include "evidence/record.h"
#include "ops/query.h"
#include "rewrite/limits/pieces.h"
#include "rewrite/rewrites.h"
#include "rewrite/splice.h"

static void split_along(mil_rewriter *r, uint32_t axis, int64_t most, const char *summary,
                        const char *assumption) {
    const mil_variable *x = mil_op_operand(r->site.op, MIL_ARG_x)->variable;
    mil_region_op op = {0};
    if (!x || most < 1 || !mil_find_axis_flow(r, r->site.op, x, axis, &op.flow))
        return;
    op.parts = mil_partition_axis(mil_flow_length(&op.flow), most);
    if (op.parts.count > 1 && op.parts.count <= MIL_MOST_SEGMENTS &&
        mil_offer(r, summary, assumption))
        mil_split_op(r, &(mil_region){0}, &op);
}

void mil_rewrite_deep_product(mil_rewriter *r) {
    uint32_t rank = mil_type_of(r->call, MIL_ARG_x)->rank;
    bool is_transposed = false;
    if (rank > 1 && mil_given(r->call, MIL_ARG_transpose_x))
        mil_flag_of(r->call, MIL_ARG_transpose_x, &is_transposed);
    split_along(r, rank - 1 - is_transposed, mil_safe_size(&r->site.target, MIL_LIMIT_matmul_depth),
                "writes it as a sum of parts", MIL_PARTIAL_SUMS_FIT);
}

void mil_rewrite_deep_conv(mil_rewriter *r) {
    split_along(r, 1, mil_safe_size(&r->site.target, MIL_LIMIT_conv_channels),
                "writes it as a sum of parts", MIL_PARTIAL_SUMS_FIT);
}

void mil_rewrite_batched_conv(mil_rewriter *r) {
    split_along(r, 0, 1, "gives each item of the batch its own `conv`", NULL);
}
