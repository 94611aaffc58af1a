// Each axis of an op's tensors gets a label, as in an `einsum`: axes with the same label are one.
#include "rewrite/limits/axis_flow.h"

#include "check/target/flow.h"
#include "ops/infer/functions.h"
#include "rewrite/limits/constants.h"
#include "rewrite/limits/window.h"
#include "rewrite/make.h"

// Any other label is a number from 0 up.
enum { NONE = -1, ROWS = -2, COLUMNS = -3, DEPTH = -4 };
#define RESULT MIL_ARG_UNKNOWN

typedef int64_t labeller(mil_call *call, mil_parameter_name name, const mil_type *type,
                         uint32_t axis);

static bool is_data(mil_parameter_name name) {
    return name == RESULT || name == MIL_ARG_x || name == MIL_ARG_values;
}

static int64_t by_position(mil_call *call, mil_parameter_name name, const mil_type *type,
                           uint32_t axis) {
    (void)call, (void)type;
    return is_data(name) ? (int64_t)axis : NONE;
}

static int64_t by_broadcasting(mil_call *call, mil_parameter_name name, const mil_type *type,
                               uint32_t axis) {
    (void)call, (void)name;
    return type->dims[axis] == 1 ? NONE : (int64_t)(type->rank - axis);
}

static int64_t by_channel(mil_call *call, mil_parameter_name name, const mil_type *type,
                          uint32_t axis) {
    (void)call, (void)type;
    return is_data(name) ? axis : 1;
}

// A reshape keeps an axis if it keeps its stride, and its size.
static int64_t by_stride(mil_call *call, mil_parameter_name name, const mil_type *type,
                         uint32_t axis) {
    (void)call;
    return is_data(name) && type->dims[axis] != 1
               ? mil_dims_product(type->dims + axis + 1, type->rank - axis - 1)
               : NONE;
}

static int64_t by_permutation(mil_call *call, mil_parameter_name name, const mil_type *type,
                              uint32_t axis) {
    mil_ints perm;
    uint64_t all;
    if (name != RESULT)
        return by_position(call, name, type, axis);
    return mil_axes_of(call, MIL_ARG_perm, type->rank, &perm, &all) ? perm.items[axis] : NONE;
}

// The `axes` of the op as bits; all of them if they are not known.
static uint64_t named_axes(mil_call *call) {
    mil_ints axes;
    uint64_t set;
    bool are_known =
        mil_given(call, MIL_ARG_axes) &&
        mil_axes_of(call, MIL_ARG_axes, mil_type_of(call, MIL_ARG_x)->rank, &axes, &set);
    return are_known && set ? set : UINT64_MAX;
}

static uint64_t squeezed_axes(mil_call *call) {
    mil_slice slice;
    uint64_t set = 0;
    if (!mil_slice_of(call, &slice))
        return UINT64_MAX;
    for (uint32_t axis = 0; axis < slice.count; axis++)
        set |= (uint64_t)slice.axes[axis].is_squeezed << axis;
    return set;
}

// Of an op that takes axes away, or leaves them with a size of 1.
static int64_t by_survivor(mil_call *call, mil_parameter_name name, const mil_type *type,
                           uint32_t axis) {
    if (name != RESULT)
        return by_position(call, name, type, axis);
    uint32_t rank = mil_type_of(call, MIL_ARG_x)->rank;
    uint64_t gone = mil_given(call, MIL_ARG_begin) ? squeezed_axes(call) : named_axes(call);
    for (uint32_t old = 0, next = 0; old < rank; old++) {
        bool is_gone = gone >> old & 1;
        if ((!is_gone || type->rank == rank) && next++ == axis)
            return is_gone ? NONE : (int64_t)old;
    }
    return NONE;
}

static int64_t in_conv(mil_call *call, mil_parameter_name name, const mil_type *type,
                       uint32_t axis) {
    (void)type;
    bool is_transposed = mil_op_kind_of(call->op) == MIL_OP_conv_transpose;
    switch (name) {
    case RESULT: return axis == 1 ? COLUMNS : (int64_t)axis;
    case MIL_ARG_x: return axis == 1 ? DEPTH : (int64_t)axis;
    case MIL_ARG_weight: return axis > 1 ? NONE : axis == is_transposed ? COLUMNS : DEPTH;
    case MIL_ARG_bias: return COLUMNS;
    default: return NONE;
    }
}

static int64_t in_linear(mil_call *call, mil_parameter_name name, const mil_type *type,
                         uint32_t axis) {
    (void)call;
    if (!is_data(name))
        return axis ? DEPTH : COLUMNS;
    return axis + 1 < type->rank ? (int64_t)axis : name == RESULT ? COLUMNS : DEPTH;
}

static int64_t in_matmul(mil_call *call, mil_parameter_name name, const mil_type *type,
                         uint32_t axis) {
    uint32_t back = type->rank - axis;
    if (name == RESULT) {
        // A vector gives the result no axis.
        back += mil_type_of(call, MIL_ARG_y)->rank == 1;
        back += back > 1 && mil_type_of(call, MIL_ARG_x)->rank == 1;
        return back > 2 ? (int64_t)back : back == 2 ? ROWS : COLUMNS;
    }
    bool is_left = name == MIL_ARG_x, is_transposed;
    if ((!is_left && name != MIL_ARG_y) || type->dims[axis] == 1 ||
        !mil_flag_of(call, is_left ? MIL_ARG_transpose_x : MIL_ARG_transpose_y, &is_transposed))
        return NONE;
    if (back > 2)
        return back;
    if (type->rank == 1 || (back == 1) == (is_left != is_transposed))
        return DEPTH;
    return is_left ? ROWS : COLUMNS;
}

mil_op_kind mil_combining_reduction(mil_op_kind kind) {
    switch (kind) {
    case MIL_OP_reduce_max:
    case MIL_OP_reduce_min:
    case MIL_OP_reduce_l2_norm:
    case MIL_OP_reduce_log_sum_exp: return kind;
    case MIL_OP_reduce_sum:
    case MIL_OP_reduce_mean:
    case MIL_OP_reduce_l1_norm:
    case MIL_OP_reduce_sum_square: return MIL_OP_reduce_sum;
    default: return MIL_OP_UNKNOWN;
    }
}

static bool is_elementwise(mil_op_kind kind) {
    mil_shape_function *infer = mil_op_table[kind].infer;
    if (infer == mil_infer_same)
        return kind != MIL_OP_band_part && kind != MIL_OP_l2_norm;
    return infer == mil_infer_arithmetic || infer == mil_infer_comparison ||
           kind == MIL_OP_select || kind == MIL_OP_cast || kind == MIL_OP_clip;
}

static labeller *labeller_of(mil_op_kind kind) {
    switch (kind) {
    case MIL_OP_reshape:
    case MIL_OP_expand_dims:
    case MIL_OP_squeeze:
    case MIL_OP_flatten2d: return by_stride;
    case MIL_OP_transpose: return by_permutation;
    case MIL_OP_slice_by_index:
    case MIL_OP_slice_by_size: return by_survivor;
    case MIL_OP_concat:
    case MIL_OP_pad:
    case MIL_OP_softmax:
    case MIL_OP_layer_norm:
    case MIL_OP_avg_pool:
    case MIL_OP_l2_pool:
    case MIL_OP_max_pool: return by_position;
    case MIL_OP_batch_norm:
    case MIL_OP_prelu: return by_channel;
    case MIL_OP_conv:
    case MIL_OP_conv_transpose: return in_conv;
    case MIL_OP_linear: return in_linear;
    case MIL_OP_matmul: return in_matmul;
    default:
        return mil_combining_reduction(kind) ? by_survivor
               : is_elementwise(kind)        ? by_broadcasting
                                             : NULL;
    }
}

// What the op does along the axis

static bool is_axis_argument(mil_call *call, uint32_t axis, bool *is_it) {
    uint32_t named;
    if (!mil_axis_of(call, MIL_ARG_axis, call->results.items[0]->rank, &named))
        return false;
    *is_it = named == axis;
    return true;
}

static bool classify_slice(mil_call *call, uint32_t axis, mil_axis_flow *flow) {
    mil_slice slice;
    if (!mil_slice_of(call, &slice))
        return false;
    for (const mil_slice_axis *it = slice.axes; it < slice.axes + slice.count; it++)
        if (it->first < 0 || it->stride < 1 || it->count < 1)
            return false;
    flow->kind = MIL_FLOW_SLIDES;
    flow->window = (mil_window_axis){1, slice.axes[axis].stride, 1, -slice.axes[axis].first};
    return true;
}

// `pad` is for the last axes.
static bool classify_pad(mil_call *call, uint32_t axis, mil_axis_flow *flow) {
    mil_ints pad;
    uint32_t back = 2 * (call->results.items[0]->rank - axis);
    if (!mil_known_ints_of(call, MIL_ARG_pad, &pad))
        return false;
    if (back <= pad.count) {
        flow->kind = MIL_FLOW_SLIDES;
        flow->window = (mil_window_axis){1, 1, 1, pad.items[pad.count - back]};
    }
    return true;
}

// An average does not count what a rounded-up window reaches, and would count it as padding.
static bool classify_window(mil_rewriter *r, int64_t label, mil_axis_flow *flow) {
    mil_op_kind kind = mil_op_kind_of(flow->op);
    int64_t groups;
    bool rounds_up;
    mil_window window;
    if (label == COLUMNS || label == DEPTH)
        return mil_int_of(r->call, MIL_ARG_groups, &groups) && groups == 1;
    if (label < 2)
        return true;
    if (!mil_known_window(r, &window) ||
        (kind == MIL_OP_avg_pool &&
         (!mil_flag_of(r->call, MIL_ARG_ceil_mode, &rounds_up) || rounds_up)))
        return false;
    flow->window = window.axes[label - 2];
    flow->kind = kind == MIL_OP_conv_transpose ? MIL_FLOW_SPREADS : MIL_FLOW_SLIDES;
    for (uint32_t i = 0; i < window.count; i++)
        if (window.axes[i].pad_after < 0)
            return false;
    return flow->kind == MIL_FLOW_SLIDES || mil_window_span(&flow->window) >= flow->window.stride;
}

static bool classify(mil_rewriter *r, int64_t label, bool reaches_result, mil_axis_flow *flow) {
    mil_call *call = r->call;
    mil_op_kind kind = mil_op_kind_of(flow->op);
    uint32_t axis = flow->operands.items[0].axis;
    bool is_named = false, interleaves;
    if (label == DEPTH)
        flow->kind = MIL_FLOW_CONTRACTS;
    else if (!reaches_result && mil_combining_reduction(kind))
        flow->kind = MIL_FLOW_REDUCES;
    else if (!reaches_result)
        return false;
    switch (kind) {
    case MIL_OP_slice_by_index:
    case MIL_OP_slice_by_size: return classify_slice(call, axis, flow);
    case MIL_OP_pad: return classify_pad(call, axis, flow);
    case MIL_OP_layer_norm: return !(named_axes(call) >> axis & 1);
    case MIL_OP_softmax:
        if (!is_axis_argument(call, axis, &is_named))
            return false;
        flow->kind = is_named ? MIL_FLOW_NORMALISES : MIL_FLOW_KEEPS;
        return true;
    case MIL_OP_concat:
        if (!is_axis_argument(call, axis, &is_named) ||
            !mil_flag_of(call, MIL_ARG_interleave, &interleaves))
            return false;
        flow->kind = is_named ? MIL_FLOW_JOINS : MIL_FLOW_KEEPS;
        return !is_named || !interleaves;
    default: return !mil_given(call, MIL_ARG_pad_type) || classify_window(r, label, flow);
    }
}

static bool find_label(mil_call *call, labeller *label_of, mil_parameter_name name,
                       const mil_type *type, int64_t label, uint32_t *axis) {
    for (*axis = 0; *axis < type->rank; ++*axis)
        if (label_of(call, name, type, *axis) == label)
            return true;
    return false;
}

static mil_parameter_name role_of(const mil_op *op, const mil_variable *value) {
    for (mil_reads reads = {op}; mil_next_read(&reads);)
        if (reads.variable == value)
            return (mil_parameter_name)reads.parameter->parameter;
    return RESULT;
}

// The ANE would refuse pieces in fp32 or int32.
static bool can_take_pieces(const mil_operand *operand) {
    mil_dtype dtype = mil_operand_type(operand)->dtype;
    return mil_operand_is_constant(operand) ? mil_can_slice_constant(operand)
                                            : dtype != MIL_FP32 && dtype != MIL_INT32;
}

static bool has_plain_shape(const mil_type *type) {
    return mil_type_is_tensor(type) && mil_type_has_rank(type) && mil_type_elements(type) != 0 &&
           mil_type_elements(type) < INT32_MAX;
}

static bool find_operands(mil_rewriter *r, labeller *label_of, int64_t label,
                          const mil_variable *value, uint32_t axis, mil_axis_flow *flow) {
    const mil_op *op = flow->op;
    for (const mil_argument *it = op->arguments; it != mil_end_of_arguments(op); it++)
        for (const mil_operand *at = it->operands; at < it->operands + it->operand_count; at++) {
            mil_flow_operand found = {(mil_parameter_name)it->name->parameter, at};
            const mil_type *type = mil_operand_type(at);
            if (!has_plain_shape(type))
                return false;
            bool has_axis = find_label(r->call, label_of, found.name, type, label, &found.axis);
            if (at->variable == value && (!has_axis || found.axis != axis))
                return false;
            if (has_axis && (type->dims[found.axis] < 0 || !can_take_pieces(at)))
                return false;
            if (has_axis)
                MIL_PUSH(r->arena, flow->operands, found);
        }
    return flow->operands.count;
}

int64_t mil_flow_length(const mil_axis_flow *flow) {
    const mil_flow_operand *first = flow->operands.items;
    return mil_ends_axis(flow) ? mil_operand_type(first->operand)->dims[first->axis]
                               : flow->op->results->type->dims[flow->result_axis];
}

bool mil_find_axis_flow(mil_rewriter *r, const mil_op *op, const mil_variable *value, uint32_t axis,
                        mil_axis_flow *flow) {
    labeller *label_of = labeller_of(mil_op_kind_of(op));
    if (!label_of || op->extras || op->result_count != 1 || !mil_bind_op(r, op) ||
        !has_plain_shape(op->results->type) ||
        !mil_type_equal(op->results->type, r->call->results.items[0]))
        return false;
    const mil_type *result = op->results->type;
    *flow = (mil_axis_flow){op};
    int64_t label = label_of(r->call, role_of(op, value), value->type, axis);
    if (label == NONE || !find_operands(r, label_of, label, value, axis, flow))
        return false;
    bool reaches_result = find_label(r->call, label_of, RESULT, result, label, &flow->result_axis);
    if (!classify(r, label, reaches_result, flow) || mil_flow_length(flow) < 1)
        return false;
    const mil_type *first = mil_operand_type(flow->operands.items[0].operand);
    return label_of != by_stride ||
           (first->dims[flow->operands.items[0].axis] == mil_flow_length(flow) &&
            mil_can_reshape(first, result->dims, result->rank));
}
