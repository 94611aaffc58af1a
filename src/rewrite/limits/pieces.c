#include "rewrite/limits/pieces.h"

#include <math.h>

#include "check/target/flow.h"
#include "graph/edit.h"
#include "rewrite/limits/constants.h"
#include "rewrite/limits/layout.h"
#include "rewrite/limits/sizes.h"
#include "rewrite/limits/tied_table.h"
#include "rewrite/limits/window.h"
#include "rewrite/make.h"
#include "rewrite/splice.h"

// An operand that has the axis.
typedef struct {
    mil_operand whole;
    uint32_t axis;
    const mil_partition_of_axis *parts; // NULL if it is not in pieces
    const mil_operand *pieces;
} source;

typedef struct {
    mil_rewriter *r;
    const mil_axis_flow *flow;
    const mil_partition_of_axis *parts;
    source *sources; // as the flow's operands
} splitter;

bool mil_shares_pieces(mil_rewriter *r, const mil_axis_flow *flow,
                       const mil_flow_operand *constant) {
    return (flow->kind == MIL_FLOW_KEEPS || flow->kind == MIL_FLOW_CONTRACTS) &&
           mil_is_tied_table(r, constant);
}

static source source_of(const splitter *s, const mil_region *region, const mil_flow_operand *it) {
    source from = {*it->operand, it->axis};
    const mil_long_value *value = mil_long_value_of(region, from.whole.variable);
    if (value) {
        from.parts = &value->parts;
        from.pieces = value->producer ? value->pieces
                                      : mil_cut_into_pieces(s->r, from.whole, it->axis, from.parts);
    } else if (mil_shares_pieces(s->r, s->flow, it)) {
        from.parts = s->parts;
        from.pieces = mil_split_tied_table(s->r, it, s->parts);
    }
    return from;
}

static int64_t length_of(const source *from) {
    return mil_value_type(from->whole)->dims[from->axis];
}

// Adds what the source has from `first` up to `end`; either may lie outside it.
static void add_range(mil_splice *splice, const source *from, int64_t first, int64_t end) {
    first = mil_larger(first, 0);
    end = mil_smaller(end, length_of(from));
    for (int64_t i = 0; from->parts && i < from->parts->count; i++) {
        int64_t start = mil_piece_start(from->parts, i), low = mil_larger(first, start);
        mil_splice_add(splice, from->pieces[i], low - start,
                       mil_smaller(end, mil_piece_start(from->parts, i + 1)) - low);
    }
    if (from->parts || first >= end)
        return;
    if (mil_operand_is_constant(&from->whole))
        mil_splice_add(
            splice,
            mil_slice_constant(splice->rewriter, from->whole, from->axis, first, end - first), 0,
            end - first);
    else
        mil_splice_add(splice, from->whole, first, end - first);
}

static mil_operand range_of(const splitter *s, const source *from, int64_t first, int64_t end) {
    mil_splice splice = {s->r, from->axis};
    add_range(&splice, from, first, end);
    if (!splice.segments.count)
        mil_graph_refuse(s->r->site.graph, "a piece would be all padding");
    return mil_splice_join(&splice);
}

static mil_overrides ranges_of(const splitter *s, int64_t first, int64_t end) {
    mil_overrides operands = {0};
    for (size_t i = 0; i < s->flow->operands.count; i++)
        mil_override(s->r, &operands, s->flow->operands.items[i].name,
                     range_of(s, &s->sources[i], first, end));
    return operands;
}

// A piece of the result, from `first` up to `end`

static mil_operand shaped_as_piece(const splitter *s, mil_operand x, int64_t length) {
    mil_shape shape;
    mil_shape_of(&shape, s->flow->op->results->type);
    shape.dims[s->flow->result_axis] = length;
    return mil_make_reshape(s->r, x, shape.dims, shape.rank);
}

static void override_output_shape(const splitter *s, mil_overrides *changes, int64_t length) {
    mil_ints sizes;
    if (!mil_op_argument(s->flow->op, MIL_ARG_output_shape) ||
        !mil_known_ints_of(mil_graph_call(s->r->site.graph, s->flow->op), MIL_ARG_output_shape,
                           &sizes))
        return;
    sizes.items[s->flow->result_axis] = length;
    mil_override(s->r, changes, MIL_ARG_output_shape,
                 mil_graph_ints(s->r->site.graph, sizes.items, sizes.count));
}

static mil_operand kept_piece(const splitter *s, int64_t first, int64_t end) {
    const mil_op *op = s->flow->op;
    mil_overrides changes = ranges_of(s, first, end);
    if (mil_op_is_layout(op) && mil_op_kind_of(op) != MIL_OP_transpose)
        return shaped_as_piece(s, changes.items[0].operand, end - first);
    override_output_shape(s, &changes, end - first);
    return mil_make_variant(s->r, op, &changes);
}

static mil_operand joined_piece(const splitter *s, int64_t first, int64_t end) {
    mil_splice splice = {s->r, s->flow->result_axis};
    int64_t start = 0;
    for (size_t i = 0; i < s->flow->operands.count; start += length_of(&s->sources[i++]))
        add_range(&splice, &s->sources[i], first - start, end - start);
    return mil_splice_join(&splice);
}

static mil_operand sliced(const splitter *s, mil_operand x, int64_t length) {
    mil_graph *graph = s->r->site.graph;
    mil_slice slice;
    mil_slice_of(mil_graph_call(graph, s->flow->op), &slice);
    slice.axes[s->sources->axis].first = 0;
    slice.axes[s->sources->axis].count = length;
    int64_t begin[MIL_MAX_RANK], end[MIL_MAX_RANK], stride[MIL_MAX_RANK];
    bool takes_all = true;
    for (uint32_t i = 0; i < slice.count; i++) {
        begin[i] = slice.axes[i].first;
        stride[i] = slice.axes[i].stride;
        end[i] = begin[i] + (slice.axes[i].count - 1) * stride[i] + 1;
        takes_all &= slice.axes[i].count == mil_value_type(x)->dims[i];
    }
    if (!takes_all)
        x = MIL_MAKE(s->r, slice_by_index, {MIL_ARG_x, x},
                     {MIL_ARG_begin, mil_graph_ints(graph, begin, slice.count)},
                     {MIL_ARG_end, mil_graph_ints(graph, end, slice.count)},
                     {MIL_ARG_stride, mil_graph_ints(graph, stride, slice.count)});
    return shaped_as_piece(s, x, length);
}

// The op, with other padding on the axis.
static mil_operand padded_copy(const splitter *s, mil_overrides *changes, int64_t before,
                               int64_t after) {
    mil_rewriter *r = s->r;
    const mil_op *op = s->flow->op;
    uint32_t axis = s->flow->result_axis;
    mil_bind_op(r, op);
    mil_window window;
    if (mil_op_kind_of(op) != MIL_OP_pad && mil_known_window(r, &window)) {
        window.axes[axis - 2].pad_before = before;
        window.axes[axis - 2].pad_after = after;
        return mil_make_windowed(r, op, changes, &window);
    }
    mil_text mode;
    if (mil_string_of(r->call, MIL_ARG_mode, &mode) && mil_text_is(mode, "reflect") &&
        mil_larger(before, after) >= mil_value_type(changes->items[0].operand)->dims[axis])
        mil_graph_refuse(r->site.graph, "the padding would mirror more than its piece");
    mil_ints pad;
    mil_known_ints_of(r->call, MIL_ARG_pad, &pad);
    int64_t *pair = pad.items + pad.count - 2 * (size_t)(op->results->type->rank - axis);
    pair[0] = before;
    pair[1] = after;
    mil_override(r, changes, MIL_ARG_pad, mil_graph_ints(r->site.graph, pad.items, pad.count));
    return mil_make_variant(r, op, changes);
}

static mil_operand slid_piece(const splitter *s, int64_t first, int64_t end) {
    const mil_window_axis *window = &s->flow->window;
    int64_t low = first * window->stride - window->pad_before;
    int64_t high = low + mil_window_reach(window, end - first);
    mil_overrides changes = ranges_of(s, low, high);
    if (mil_op_argument(s->flow->op, MIL_ARG_begin))
        return sliced(s, changes.items[0].operand, end - first);
    return padded_copy(s, &changes, mil_larger(-low, 0),
                       mil_larger(high - length_of(s->sources), 0));
}

// From the inputs whose kernels reach into the piece. Its "padding" cuts off the rest.
static mil_operand spread_piece(const splitter *s, int64_t first, int64_t end) {
    const mil_window_axis *window = &s->flow->window;
    first += window->pad_before;
    end += window->pad_before;
    int64_t low =
        mil_dim_divide_up(mil_larger(first - mil_window_span(window) + 1, 0), window->stride);
    int64_t high = mil_smaller((end - 1) / window->stride + 1, length_of(s->sources));
    mil_overrides changes = ranges_of(s, low, high);
    return padded_copy(s, &changes, first - low * window->stride,
                       mil_window_reach(window, high) - end);
}

// Yet to be normalised.
static mil_operand operand_piece(const splitter *s, int64_t first, int64_t end) {
    return range_of(s, s->sources, first, end);
}

// The first piece brings the bias.
static mil_operand partial_product(const splitter *s, int64_t first, int64_t end) {
    mil_overrides changes = ranges_of(s, first, end);
    if (first)
        mil_override(s->r, &changes, MIL_ARG_bias, (mil_operand){0});
    return mil_make_variant(s->r, s->flow->op, &changes);
}

static mil_operand partial_reduction(const splitter *s, int64_t first, int64_t end) {
    mil_overrides changes = ranges_of(s, first, end);
    mil_override(s->r, &changes, MIL_ARG_keep_dims, mil_make_flag(s->r, true));
    mil_operand part = mil_make_variant(s->r, s->flow->op, &changes);
    if (mil_op_kind_of(s->flow->op) != MIL_OP_reduce_mean)
        return part;
    return mil_make_with_number(s->r, MIL_OP_mul, part,
                                (double)(end - first) / (double)length_of(s->sources));
}

static mil_operand (*const make_piece[])(const splitter *s, int64_t first, int64_t end) = {
    [MIL_FLOW_KEEPS] = kept_piece,          [MIL_FLOW_SLIDES] = slid_piece,
    [MIL_FLOW_SPREADS] = spread_piece,      [MIL_FLOW_JOINS] = joined_piece,
    [MIL_FLOW_NORMALISES] = operand_piece,  [MIL_FLOW_CONTRACTS] = partial_product,
    [MIL_FLOW_REDUCES] = partial_reduction,
};

// What takes all the pieces

// One reduction of the partial results rounds less than a chain of ops would.
static mil_operand reduce_together(const splitter *s, mil_op_kind kind, const mil_operand *parts) {
    mil_ints axes = {1, {s->sources->axis}};
    return mil_make_reduction(
        s->r, kind, mil_make_concat(s->r, parts, (size_t)s->parts->count, s->sources->axis), &axes);
}

// The sum is taken in units that keep it within fp16, however long the axis is.
static void normalise(const splitter *s, mil_operand *pieces) {
    enum { LARGEST_SUM_EXPONENT = 15 };
    mil_rewriter *r = s->r;
    int64_t count = s->parts->count;
    int excess = ilogb((double)length_of(s->sources)) + 1 - LARGEST_SUM_EXPONENT;
    double unit = excess > 0 ? ldexp(1, -excess) : 1;
    mil_ints axes = {1, {s->sources->axis}};
    mil_operand *parts = MIL_NEW(r->arena, mil_operand, (size_t)count);
    for (int64_t i = 0; i < count; i++)
        parts[i] = mil_make_reduction(r, MIL_OP_reduce_max, pieces[i], &axes);
    mil_operand largest = reduce_together(s, MIL_OP_reduce_max, parts);
    for (int64_t i = 0; i < count; i++) {
        pieces[i] =
            mil_make_unary(r, MIL_OP_exp, mil_make_binary(r, MIL_OP_sub, pieces[i], largest));
        parts[i] = mil_make_reduction(r, MIL_OP_reduce_sum, pieces[i], &axes);
        if (excess > 0)
            parts[i] = mil_make_with_number(r, MIL_OP_mul, parts[i], unit);
    }
    mil_operand sum = reduce_together(s, MIL_OP_reduce_sum, parts);
    for (int64_t i = 0; i < count; i++) {
        pieces[i] = mil_make_binary(r, MIL_OP_real_div, pieces[i], sum);
        if (excess > 0)
            pieces[i] = mil_make_with_number(r, MIL_OP_mul, pieces[i], unit);
    }
}

static mil_operand short_result(const splitter *s, const mil_operand *pieces) {
    mil_rewriter *r = s->r;
    const mil_op *op = s->flow->op;
    size_t count = (size_t)s->parts->count;
    if (s->flow->kind == MIL_FLOW_CONTRACTS) {
        mil_operand sum = pieces[0];
        for (size_t i = 1; i < count; i++)
            sum = mil_make_binary(r, MIL_OP_add, sum, pieces[i]);
        return sum;
    }
    if (s->flow->kind != MIL_FLOW_REDUCES)
        return mil_make_concat(r, pieces, count, s->flow->result_axis);
    mil_named_operand operands[] = {
        {MIL_ARG_x, mil_make_concat(r, pieces, count, s->sources->axis)},
        {MIL_ARG_axes, mil_parameter_of(op, MIL_ARG_axes)},
        {MIL_ARG_keep_dims, mil_parameter_of(op, MIL_ARG_keep_dims)},
    };
    return mil_insert(&r->at, mil_combining_reduction(mil_op_kind_of(op)), operands,
                      MIL_COUNT(operands));
}

void mil_split_op(mil_rewriter *r, const mil_region *region, const mil_region_op *op) {
    const mil_axis_flow *flow = &op->flow;
    splitter s = {r, flow, &op->parts, MIL_NEW(r->arena, source, flow->operands.count)};
    r->transpositions.count = 0; // those made for another op may come after this one
    for (size_t i = 0; i < flow->operands.count; i++)
        s.sources[i] = source_of(&s, region, &flow->operands.items[i]);
    mil_operand *pieces = MIL_NEW(r->arena, mil_operand, (size_t)op->parts.count);
    for (int64_t i = 0; i < op->parts.count; i++)
        pieces[i] = make_piece[flow->kind](&s, mil_piece_start(&op->parts, i),
                                           mil_piece_start(&op->parts, i + 1));
    if (flow->kind == MIL_FLOW_NORMALISES)
        normalise(&s, pieces);
    if (op->result)
        op->result->pieces = pieces;
    else
        mil_replace_op(r->site.graph, flow->op, short_result(&s, pieces));
}
