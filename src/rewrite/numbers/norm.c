// A norm is the same for `x` in any unit, if its epsilons are put in that unit too. So each row
// gets a unit in which its squares neither overflow nor vanish.
#include <math.h>

#include "check/target/operands.h"
#include "check/target/provenance.h"
#include "rewrite/make.h"
#include "rewrite/numbers/norm_formula.h"
#include "rewrite/operands.h"
#include "rewrite/rewrites.h"

// The largest magnitude of a row, in units. Two such squares add up within fp16, and small elements
// are not made smaller than they will be in the result.
#define PEAK 128.0
// The least epsilon that is still a normal number in the least unit. With it, zeros yield zeros.
#define LEAST_EPSILON 0x1p-42

typedef struct {
    mil_operand unit;
    mil_operand x, root; // in that unit; the root lacks the gain of its adjustment
} scaled_norm;

static const char summary[] = "scales each row by its largest magnitude before the squares";

static bool is_normal(double number) {
    return number >= MIL_FP16_LEAST_NORMAL && number <= MIL_FP16_LARGEST;
}

// Leaves out a guard that the other makes idle.
static void simplify(mil_adjustment *it) {
    if (it->floor <= it->shift)
        it->floor = 0;
    else if (it->shift < it->floor * 0x1p-12)
        it->shift = 0;
}

static double guard_of(const mil_adjustment *it) {
    return fmax(it->shift, it->floor);
}

// The magnitude of `x` at which the guards weigh as much as it does.
static double guarded_magnitude(const mil_adjustment *inner, const mil_adjustment *outer) {
    return fmax(sqrt(guard_of(inner)), guard_of(outer));
}

static mil_operand in_units(mil_rewriter *r, double number, mil_operand unit) {
    double boost = number < MIL_FP16_LEAST_NORMAL ? 0x1p10 : 1;
    mil_operand quotient =
        mil_make_binary(r, MIL_OP_real_div, mil_make_number(r, unit, number * boost), unit);
    return boost > 1 ? mil_make_with_number(r, MIL_OP_real_div, quotient, boost) : quotient;
}

static mil_operand square_of(mil_rewriter *r, mil_operand x) {
    return mil_make_binary(r, MIL_OP_mul, x, x);
}

static mil_operand guarded(mil_rewriter *r, mil_operand value, mil_op_kind kind, double guard,
                           mil_operand unit, bool is_squared) {
    if (guard == 0)
        return value;
    mil_operand term = in_units(r, is_squared ? sqrt(guard) : guard, unit);
    return mil_make_binary(r, kind, value, is_squared ? square_of(r, term) : term);
}

static mil_operand adjusted(mil_rewriter *r, mil_operand value, mil_adjustment by, mil_operand unit,
                            bool is_squared) {
    simplify(&by);
    value = guarded(r, value, MIL_OP_add, by.shift, unit, is_squared);
    return guarded(r, value, MIL_OP_maximum, by.floor, unit, is_squared);
}

static mil_operand laid_out(mil_rewriter *r, mil_operand value, const mil_layouts *layouts) {
    for (uint32_t i = layouts->count; i-- > 0;) {
        const mil_op *op = layouts->items[i];
        value = mil_make_copy(r, op, &(mil_substitution){mil_op_operand(op, MIL_ARG_x), value}, 1);
    }
    return value;
}

// `divides` says whether the root is only a divisor. Otherwise that of zeros must be 0.
static scaled_norm scale(mil_rewriter *r, const mil_root_formula *formula,
                         const mil_adjustment *outer, bool divides) {
    const mil_ints *axes = &formula->axes;
    mil_adjustment inner = formula->inner;
    if (divides && guard_of(outer) == 0 && guard_of(&inner) < LEAST_EPSILON)
        inner.shift = LEAST_EPSILON;
    mil_operand x = laid_out(r, mil_shared_operand(r, formula->x), &formula->of_squares);
    if (formula->is_centred) {
        x = mil_make_with_number(r, MIL_OP_mul, x, 0.5);
        x = mil_make_binary(r, MIL_OP_sub, x, mil_make_reduction(r, MIL_OP_reduce_mean, x, axes));
    }

    mil_operand peak =
        mil_make_reduction(r, MIL_OP_reduce_max, mil_make_unary(r, MIL_OP_abs, x), axes);
    double least_unit = fmax(guarded_magnitude(&inner, outer) / PEAK, MIL_FP16_LEAST_NORMAL);
    scaled_norm it;
    // The cap keeps an `x` that is infinite already from making its whole row NaN.
    it.unit = MIL_MAKE(r, clip, {MIL_ARG_x, mil_make_with_number(r, MIL_OP_mul, peak, 1 / PEAK)},
                       {MIL_ARG_alpha, mil_make_number(r, x, least_unit)},
                       {MIL_ARG_beta, mil_make_number(r, x, MIL_FP16_LARGEST)});
    it.x = mil_make_binary(r, MIL_OP_real_div, x, it.unit);
    mil_operand mean = mil_make_reduction(r, MIL_OP_reduce_mean, square_of(r, it.x), axes);
    it.root = mil_make_unary(r, MIL_OP_sqrt, adjusted(r, mean, inner, it.unit, true));
    it.root = adjusted(r, it.root, *outer, it.unit, false);
    return it;
}

// A gain that rounds to 1 is what is left of a sum times a rounded 1 / n.
static mil_operand times(mil_rewriter *r, mil_operand x, double gain) {
    return mil_in_fp16(gain) == 1 ? x : mil_make_with_number(r, MIL_OP_mul, x, gain);
}

// The gain goes where it makes no small number smaller on the way.
static void replace_scaling(mil_rewriter *r, const mil_root_formula *formula,
                            const mil_adjustment *outer) {
    scaled_norm it = scale(r, formula, outer, true);
    mil_operand root = times(r, it.root, fmin(outer->gain, 1));
    mil_operand normal = mil_make_binary(r, MIL_OP_real_div, it.x, root);
    mil_replace(r, times(r, normal, 1 / fmax(outer->gain, 1)));
}

// From one mean for each row, to the shape that the reduction gave.
static mil_operand as_reduced(mil_rewriter *r, mil_operand value, const mil_root_formula *formula) {
    const mil_type *kept = mil_value_type(value), *reduced = formula->reduced;
    const mil_ints *axes = &formula->axes;
    if (reduced->rank < kept->rank)
        return MIL_MAKE(r, squeeze, {MIL_ARG_x, value},
                        {MIL_ARG_axes, mil_graph_ints(r->site.graph, axes->items, axes->count)});
    int64_t axis = axes->items[0], reps[MIL_MAX_RANK];
    if (reduced->dims[axis] <= 1)
        return value;
    for (uint32_t i = 0; i < kept->rank; i++)
        reps[i] = i == axis ? reduced->dims[i] : 1;
    return MIL_MAKE(r, tile, {MIL_ARG_x, value},
                    {MIL_ARG_reps, mil_graph_ints(r->site.graph, reps, kept->rank)});
}

static void replace_root(mil_rewriter *r, const mil_op *root, const mil_root_formula *formula) {
    r->at = mil_insert_before(r->site.graph, root);
    bool is_inverse = mil_exponent_of(root) < 0;
    scaled_norm it = scale(r, formula, &(mil_adjustment){.gain = 1}, is_inverse);
    mil_operand value = times(r, it.root, sqrt(formula->inner.gain));
    if (is_inverse)
        value = mil_make_binary(r, MIL_OP_real_div, mil_make_number(r, value, 1), value);
    value = mil_make_binary(r, is_inverse ? MIL_OP_real_div : MIL_OP_mul, value, it.unit);
    mil_replace_op(r->site.graph, root,
                   laid_out(r, as_reduced(r, value, formula), &formula->of_mean));
}

// False unless the site, which is the scaling or a cast of it, can be replaced whole.
static bool read_whole(const mil_op *scaling, const mil_rms_norm *norm,
                       const mil_root_formula *formula, mil_adjustment *outer) {
    if (!mil_read_scaling(scaling, norm, formula, outer))
        return false;
    mil_absorb_factor(outer, sqrt(formula->inner.gain));
    return is_normal(fmin(outer->gain, 1 / outer->gain)) &&
           guarded_magnitude(&formula->inner, outer) <= MIL_FP16_LARGEST;
}

static void rewrite_root(mil_rewriter *r, const mil_op *root, const mil_root_formula *formula) {
    double gain = sqrt(formula->inner.gain);
    if (mil_gives_fp16(root) && is_normal(gain) && is_normal(gain * PEAK * 2) &&
        sqrt(guard_of(&formula->inner)) <= MIL_FP16_LARGEST && mil_offer(r, summary, NULL))
        replace_root(r, root, formula);
}

// The whole norm is replaced where it can be, since then no value has the magnitude of the root,
// which fp16 may not hold.
void mil_rewrite_norm(mil_rewriter *r) {
    mil_rms_norm norm;
    mil_root_formula formula;
    mil_adjustment outer;
    if (!mil_match_rms_norm(r->site.op, &norm) || !mil_read_root(r, &norm, &formula))
        return;
    if (!read_whole(r->site.op, &norm, &formula, &outer))
        rewrite_root(r, norm.root, &formula);
    else if (mil_offer(r, summary, NULL))
        replace_scaling(r, &formula, &outer);
}

void mil_rewrite_norm_root(mil_rewriter *r) {
    mil_rms_norm norm;
    mil_root_formula formula;
    if (mil_match_norm_root(r->site.op, &norm) && mil_read_root(r, &norm, &formula))
        rewrite_root(r, norm.root, &formula);
}

// With a smaller epsilon, only fp32 gets a row of subnormals right.
void mil_rewrite_wide_norm(mil_rewriter *r) {
    const mil_op *scaling = mil_operand_producer(mil_op_operand(r->site.op, MIL_ARG_x));
    mil_rms_norm norm;
    mil_root_formula formula;
    mil_adjustment outer;
    if (mil_gives_fp16(r->site.op) && mil_match_rms_norm(scaling, &norm) &&
        mil_read_root(r, &norm, &formula) && read_whole(scaling, &norm, &formula, &outer) &&
        guard_of(&formula.inner) >= 16 * LEAST_EPSILON &&
        mil_offer(r, "writes the norm in fp16, in a form that cannot overflow", NULL))
        replace_scaling(r, &formula, &outer);
}
