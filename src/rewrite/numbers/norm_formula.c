// The ops of a norm are read from its end back to its squares.
#include "rewrite/numbers/norm_formula.h"

#include <math.h>

#include "check/target/flow.h"
#include "check/target/operands.h"
#include "check/target/provenance.h"
#include "ops/geometry.h"
#include "rewrite/make.h"

enum { MOST_OPS = 16 }; // in a row

static const mil_adjustment UNADJUSTED = {.gain = 1};

static const mil_operand *x_of(const mil_op *op) {
    return mil_op_operand(op, MIL_ARG_x);
}

static bool is_float(const mil_operand *operand) {
    if (!operand)
        return false;
    const mil_type *type = mil_operand_type(operand);
    return mil_type_is_tensor(type) && mil_dtype_is_float(type->dtype);
}

static bool keeps_shape(const mil_op *op, const mil_operand *operand) {
    const mil_type *after = mil_tensor_result(op);
    return is_float(operand) && after &&
           mil_has_dims(mil_operand_type(operand), after->dims, after->rank);
}

// The operand before any casts that widened it from fp16.
static const mil_operand *uncast(const mil_operand *operand) {
    for (int i = 0; i < MOST_OPS && !mil_is_fp16(mil_operand_type(operand)); i++) {
        const mil_op *op = mil_operand_producer(operand);
        if (mil_op_kind_of(op) != MIL_OP_cast || !x_of(op) || !is_float(operand))
            break;
        operand = x_of(op);
    }
    return operand;
}

static bool is_same_value(const mil_operand *a, const mil_operand *b) {
    return a && b && uncast(a)->variable && uncast(a)->variable == uncast(b)->variable;
}

// As the op reads it, after any rounding on the way.
static bool read_number(const mil_operand *operand, double *number) {
    if (!mil_source_scalar(operand, number))
        return false;
    if (mil_is_fp16(mil_operand_type(operand)) ||
        mil_is_fp16(mil_operand_type(mil_source_of(operand))))
        *number = mil_in_fp16(*number);
    return *number >= 0;
}

static bool read_epsilon(const mil_op *op, mil_adjustment *it) {
    const mil_operand *epsilon = mil_op_operand(op, MIL_ARG_epsilon);
    double number = 0;
    bool is_known = !epsilon || read_number(epsilon, &number);
    it->shift += number;
    return is_known;
}

// Converters write a missing bound as the largest fp32. A mean square does reach the largest fp16.
static bool is_uncapped(const mil_op *clip) {
    double cap;
    return read_number(mil_op_operand(clip, MIL_ARG_beta), &cap) && cap >= 1e38;
}

// Takes a cast, or arithmetic with one number, into the adjustment. Gives the op's other operand,
// or NULL.
static const mil_operand *absorb(const mil_op *op, mil_adjustment *it) {
    mil_op_kind kind = mil_op_kind_of(op);
    if (kind == MIL_OP_cast)
        return is_float(x_of(op)) ? x_of(op) : NULL;
    const mil_operand *constant = mil_op_operand(op, MIL_ARG_alpha);
    const mil_operand *other = kind == MIL_OP_clip ? x_of(op) : mil_beside_constant(op, &constant);
    double number;
    if (!other || !keeps_shape(op, other) || !read_number(constant, &number) || isinf(number))
        return NULL;
    if (kind == MIL_OP_add)
        it->shift += number;
    else if (kind == MIL_OP_maximum || (kind == MIL_OP_clip && is_uncapped(op)))
        it->floor = fmax(it->floor, number + it->shift);
    else if (kind == MIL_OP_mul && number > 0)
        mil_absorb_factor(it, number);
    else if (kind == MIL_OP_real_div && number > 0 && other == x_of(op))
        mil_absorb_factor(it, 1 / number);
    else
        return NULL;
    return other;
}

// Passes all such ops and changes of layout. Gives the op that comes before them.
static const mil_op *absorb_all(const mil_operand *operand, mil_adjustment *it,
                                mil_layouts *layouts) {
    const mil_op *op = mil_operand_producer(operand);
    for (int i = 0; op && i < MOST_OPS; i++, op = mil_operand_producer(operand)) {
        bool is_layout = mil_op_is_layout(op) || mil_op_kind_of(op) == MIL_OP_tile;
        if (is_layout && layouts->count < MIL_MOST_LAYOUTS) {
            layouts->items[layouts->count++] = op;
            operand = x_of(op);
        } else if (!(operand = absorb(op, it))) {
            break;
        }
    }
    return op;
}

static bool is_guarded(const mil_adjustment *it) {
    return it->shift > 0 || it->floor > 0;
}

// Whether every element of a constant is the same number.
static bool read_uniform(mil_rewriter *r, const mil_operand *operand, double *number) {
    int64_t count;
    const double *elements = mil_constant_elements(r, operand, &count);
    for (int64_t i = 0; elements && i < count; i++)
        if ((*number = elements[i]) != elements[0])
            return false;
    return elements;
}

static bool is_pointwise(const mil_op *conv) {
    const mil_type *weight = mil_tensor_argument(conv, MIL_ARG_weight);
    return weight && weight->rank > 2 &&
           mil_dims_product(weight->dims + 2, weight->rank - 2) == 1 &&
           mil_is_all_ones(conv, MIL_ARG_strides);
}

// The axis that a product with a constant sums along, or -1.
static int64_t summed_axis(const mil_op *op, const mil_operand *squares, uint32_t rank) {
    bool is_first = squares == x_of(op);
    switch (mil_op_kind_of(op)) {
    case MIL_OP_linear: return (int64_t)rank - 1;
    case MIL_OP_matmul:
        return mil_is_set(op, is_first ? MIL_ARG_transpose_x : MIL_ARG_transpose_y)
                   ? -1
                   : (int64_t)rank - (is_first ? 1 : 2);
    default: return is_pointwise(op) ? 1 : -1;
    }
}

// Each of these three finds the axes, and gives what the op yields for a mean of 1; or else 0.

static double read_product(mil_rewriter *r, const mil_op *op, const mil_operand *squares,
                           mil_ints *axes) {
    const mil_type *before = mil_operand_type(squares), *after = mil_tensor_result(op);
    int64_t axis = summed_axis(op, squares, before->rank);
    const mil_operand *weights = mil_op_operand(op, MIL_ARG_weight);
    const mil_operand *bias = mil_op_operand(op, MIL_ARG_bias);
    if (axis < 0 || after->rank != before->rank || before->dims[axis] < 0 ||
        (!weights && !mil_beside_constant(op, &weights)))
        return 0;
    *axes = (mil_ints){1, {axis}};
    mil_shape shape;
    mil_shape_of(&shape, before);
    shape.dims[axis] = after->dims[axis];
    double weight = 0, offset = 0;
    bool is_sum = mil_has_dims(after, shape.dims, shape.rank) &&
                  mil_type_elements(mil_operand_type(weights)) ==
                      mil_dim_multiply(before->dims[axis], after->dims[axis]) &&
                  read_uniform(r, weights, &weight) && (!bias || read_uniform(r, bias, &offset));
    return is_sum && offset == 0 ? weight * (double)before->dims[axis] : 0;
}

static double read_pool(mil_rewriter *r, const mil_type *before, mil_ints *axes) {
    mil_window window;
    if (!mil_window_of(r->call, &window))
        return 0;
    axes->count = 0;
    for (uint32_t i = 0; i < window.count; i++) {
        const mil_window_axis *along = &window.axes[i];
        if (along->pad_before || along->pad_after)
            return 0;
        if (along->kernel == before->dims[i + 2])
            axes->items[axes->count++] = i + 2;
        else if (along->kernel != 1 || along->stride != 1)
            return 0;
    }
    return axes->count > 0;
}

static double read_reduction(mil_rewriter *r, const mil_op *op, mil_ints *axes) {
    const mil_operand *squares = mil_reduced_operand(op);
    if (!mil_bind_op(r, op) || !mil_tensor_result(op) ||
        !mil_type_has_rank(mil_operand_type(squares)))
        return 0;
    switch (mil_op_kind_of(op)) {
    case MIL_OP_reduce_mean: return mil_reduced_axes(r, axes);
    case MIL_OP_reduce_sum:
    case MIL_OP_reduce_sum_square:
        return mil_reduced_axes(r, axes)
                   ? (double)mil_reduced_count(mil_operand_type(squares), axes)
                   : 0;
    case MIL_OP_avg_pool: return read_pool(r, mil_operand_type(squares), axes);
    default: return read_product(r, op, squares, axes);
    }
}

// A `mul` counts as a square even if its operands are two layouts of one value.
static bool is_plain_square(const mil_op *op) {
    return keeps_shape(op, x_of(op)) && (mil_op_kind_of(op) != MIL_OP_mul ||
                                         is_same_value(x_of(op), mil_op_operand(op, MIL_ARG_y)));
}

// Whether it is mean(x * x) - mean(x) * mean(x), with the same axes for both.
static bool is_variance(mil_rewriter *r, const mil_op *sub, const mil_rms_norm *norm) {
    const mil_op *square = mil_operand_producer(mil_op_operand(sub, MIL_ARG_y));
    const mil_op *mean = mil_operand_producer(x_of(square));
    mil_ints axes, others;
    return mil_exponent_of(square) == 2 && is_plain_square(square) &&
           mil_op_kind_of(mean) == MIL_OP_reduce_mean &&
           mil_op_kind_of(norm->reduction) == MIL_OP_reduce_mean &&
           mil_operand_producer(x_of(sub)) == norm->reduction &&
           mil_operand_producer(x_of(norm->reduction)) == norm->square &&
           is_same_value(x_of(mean), norm->squared) && keeps_shape(mean, x_of(sub)) &&
           read_reduction(r, mean, &axes) > 0 && read_reduction(r, norm->reduction, &others) > 0 &&
           axes.count == others.count &&
           memcmp(axes.items, others.items, axes.count * sizeof *axes.items) == 0;
}

// Some kernels shrink `x` by a fixed factor for the squares alone.
static void pass_shrinking(const mil_rms_norm *norm, mil_root_formula *root) {
    mil_adjustment shrinking = UNADJUSTED;
    const mil_op *op = mil_operand_producer(root->x);
    const mil_operand *whole = op ? absorb(op, &shrinking) : NULL;
    if (whole && norm->scaled && is_same_value(whole, norm->scaled) && !is_guarded(&shrinking) &&
        (mil_op_kind_of(op) == MIL_OP_mul || mil_op_kind_of(op) == MIL_OP_real_div)) {
        root->x = whole;
        mil_absorb_factor(&root->inner, shrinking.gain * shrinking.gain);
    }
}

bool mil_read_root(mil_rewriter *r, const mil_rms_norm *norm, mil_root_formula *root) {
    *root = (mil_root_formula){uncast(norm->squared), .inner = UNADJUSTED,
                               .reduced = mil_tensor_result(norm->reduction)};
    if (!mil_is_fp16(mil_operand_type(root->x)) || !mil_bind_op(r, norm->root) ||
        !keeps_shape(norm->root, x_of(norm->root)) || !read_epsilon(norm->root, &root->inner))
        return false;
    const mil_op *op = absorb_all(x_of(norm->root), &root->inner, &root->of_mean);
    root->is_centred = mil_op_kind_of(op) == MIL_OP_sub && is_variance(r, op, norm);
    if (op != norm->reduction && !root->is_centred)
        return false;
    double gain = read_reduction(r, norm->reduction, &root->axes);
    if (!(gain > 0))
        return false;
    mil_absorb_factor(&root->inner, root->is_centred ? 4 * gain : gain);
    if (norm->square != norm->reduction) {
        mil_adjustment each = UNADJUSTED;
        op = absorb_all(mil_reduced_operand(norm->reduction), &each, &root->of_squares);
        if (op != norm->square || !is_plain_square(op) || each.floor > each.shift)
            return false;
        mil_absorb_factor(&root->inner, each.gain);
        root->inner.shift += each.shift;
    }
    pass_shrinking(norm, root);
    return true;
}

// Whether the mean, after the layouts, meets just the numbers that it was taken from. `last` is its
// type at the end.
static bool lines_up(const mil_root_formula *root, const mil_layouts *layouts,
                     const mil_type *last) {
    for (uint32_t i = 0; i < layouts->count; i++) {
        mil_op_kind kind = mil_op_kind_of(layouts->items[i]);
        if (kind == MIL_OP_transpose || (kind == MIL_OP_tile && i))
            return false;
        if (kind == MIL_OP_tile)
            last = mil_tensor_argument(layouts->items[i], MIL_ARG_x);
    }
    mil_shape kept;
    mil_shape_of(&kept, mil_operand_type(root->x));
    for (uint32_t i = 0; i < root->axes.count; i++)
        kept.dims[root->axes.items[i]] = 1;
    return last && mil_has_dims(last, kept.dims, kept.rank);
}

// Passes an op that divides a number by its operand, which it gives; or NULL.
static const mil_operand *absorb_inverse(const mil_op *op, mil_adjustment *divisor) {
    if (mil_exponent_of(op) == -1)
        return read_epsilon(op, divisor) ? x_of(op) : NULL;
    double number;
    if (mil_op_kind_of(op) != MIL_OP_real_div || !read_number(x_of(op), &number) || !(number > 0))
        return NULL;
    divisor->gain /= number;
    return mil_op_operand(op, MIL_ARG_y);
}

bool mil_read_scaling(const mil_op *scaling, const mil_rms_norm *norm, const mil_root_formula *root,
                      mil_adjustment *outer) {
    const mil_op *op = scaling;
    if (!is_same_value(norm->scaled, root->x) || !keeps_shape(op, root->x) || root->is_centred ||
        root->of_squares.count)
        return false;
    const mil_operand *rest = norm->scaled == x_of(op) ? mil_op_operand(op, MIL_ARG_y) : x_of(op);
    const mil_type *last = mil_operand_type(rest);
    mil_layouts layouts = {0};
    *outer = UNADJUSTED;
    if (mil_op_kind_of(op) == MIL_OP_mul) {
        mil_adjustment factor = UNADJUSTED;
        op = absorb_all(rest, &factor, &layouts);
        outer->gain /= factor.gain;
        rest = op == norm->root ? NULL : absorb_inverse(op, outer);
        if (is_guarded(&factor))
            return false;
    }
    if (rest)
        op = absorb_all(rest, outer, &layouts);
    if (op != norm->root || layouts.count + root->of_mean.count > MIL_MOST_LAYOUTS)
        return false;
    for (uint32_t i = 0; i < root->of_mean.count; i++)
        layouts.items[layouts.count++] = root->of_mean.items[i];
    return lines_up(root, &layouts, last);
}
