#include "ops/geometry.h"
#include "rewrite/make.h"
#include "rewrite/rewrites.h"

// Elements of the last axis that are not neighbours, as rows of the matrix whose columns are all
// the other axes.
static mil_operand strided_slice(mil_rewriter *r, mil_operand x, const mil_slice_axis *along) {
    mil_graph *graph = r->site.graph;
    uint32_t rank = mil_value_type(x)->rank;
    if (rank == 1)
        x = mil_make_reshape(r, x, (int64_t[]){1, mil_value_type(x)->dims[0]}, ++rank);
    x = mil_make_swapped(r, x);
    int64_t begin[MIL_MAX_RANK] = {0}, end[MIL_MAX_RANK], stride[MIL_MAX_RANK];
    for (uint32_t i = 0; i < rank; i++) {
        end[i] = mil_value_type(x)->dims[i];
        stride[i] = 1;
    }
    begin[rank - 2] = along->first;
    stride[rank - 2] = along->stride;
    end[rank - 2] = along->first + (along->count - 1) * along->stride + 1;
    x = MIL_MAKE(r, slice_by_index, {MIL_ARG_x, x},
                 {MIL_ARG_begin, mil_graph_ints(graph, begin, rank)},
                 {MIL_ARG_end, mil_graph_ints(graph, end, rank)},
                 {MIL_ARG_stride, mil_graph_ints(graph, stride, rank)});
    return mil_make_swapped(r, x);
}

void mil_rewrite_large_slice(mil_rewriter *r) {
    mil_slice slice;
    const mil_type *type = mil_type_of(r->call, MIL_ARG_x);
    if (!mil_slice_of(r->call, &slice) || !slice.count)
        return;
    const mil_slice_axis *last = &slice.axes[slice.count - 1];
    for (const mil_slice_axis *it = slice.axes; it <= last; it++) {
        bool is_strided = it == last && it->stride > 1 && mil_type_elements(type) > 0;
        if (it->first == MIL_NO_VALUE || (it->stride != 1 && !is_strided) ||
            (it->count < 0 && (it->first || it == last)))
            return;
    }
    if (!mil_can_reshape(type, r->result->dims, r->result->rank) ||
        !mil_offer(r, "takes it from the transposed tensor", NULL))
        return;
    mil_operand x = mil_argument_of(r, MIL_ARG_x);
    for (uint32_t i = 0; i < slice.count; i++) {
        const mil_slice_axis *it = &slice.axes[i];
        x = it->stride == 1 ? mil_make_slice(r, x, i, it->first, it->count)
                            : strided_slice(r, x, it);
    }
    mil_replace(r, mil_make_reshape(r, x, r->result->dims, r->result->rank));
}
