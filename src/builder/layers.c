// The layers of a transformer, from ops that every Neural Engine accepts. No tensor has more than
// four axes, and none is sliced along its last, which can turn large values infinite on M1 and M2.
//
// After a mistake every call gives NULL, so only what reads a shape has to test for one.
#include <inttypes.h>
#include <math.h>

#include "ast/printer.h"
#include "base/limits.h"
#include "builder/builder.h"

// The axes of a tensor of rank 4.
typedef struct {
    int64_t batch, heads, size, positions;
} axes;

static bool adapts(const mil_var *var) {
    return var->kind == MIL_VAR_ANY_INT || var->kind == MIL_VAR_ANY_FLOAT;
}

// Whether `var` is a tensor of floats, of this rank unless that is 0. `form` is for the message.
static bool expect(mil_builder *b, const char *what, const mil_var *var, size_t rank,
                   const char *form) {
    if (!mil_var_dtype(var) || !mil_type_has_rank(var->type))
        mil_builder_refuse(b, "%s must be a tensor of numbers", what);
    else if (var->type->dtype != MIL_FP16 && var->type->dtype != MIL_FP32 && !adapts(var))
        mil_builder_refuse(b, "%s must be fp16 or fp32, not %s", what, mil_var_dtype(var));
    else if (var->builder != b)
        mil_builder_refuse(b, "%s belongs to another builder", what);
    else if (rank && var->type->rank != rank)
        mil_builder_refuse(b, "%s must be %s, but has rank %u", what, form, var->type->rank);
    return !mil_builder_error(b);
}

// Whether `var` has the element type of the layer's first operand.
static bool expect_like(mil_builder *b, const char *what, const mil_var *var,
                        const mil_var *first) {
    if (expect(b, what, var, 0, NULL) && !adapts(var) && !adapts(first) &&
        var->type->dtype != first->type->dtype)
        mil_builder_refuse(b, "%s must be %s, like the first operand, not %s", what,
                           mil_var_dtype(first), mil_var_dtype(var));
    return !mil_builder_error(b);
}

// A convolution takes a constant weight of either precision.
static bool expect_weight(mil_builder *b, const char *what, const mil_var *weight,
                          const mil_var *x) {
    return expect(b, what, weight, 2, "[K, C]") &&
           (mil_var_is_constant(weight) || expect_like(b, what, weight, x));
}

typedef struct {
    const char *what;
    const mil_type *type;
    mil_dims wanted;
    size_t exact;
} shape_request;

static void *check_shape(mil_builder *b, const void *request) {
    const shape_request *it = request;
    const mil_type *type = it->type;
    bool fits = type->rank <= it->wanted.rank;
    for (uint32_t back = 1; fits && back <= type->rank; back++) {
        int64_t size = mil_dim_from_end(type, back);
        fits = mil_dims_agree(size, it->wanted.sizes[it->wanted.rank - back]) ||
               (size == 1 && back > it->exact);
    }
    if (!fits)
        mil_builder_stop(b, "%s must fit the shape %s, not %s", it->what,
                         mil_dims_string(b->arena, it->wanted.sizes, (uint32_t)it->wanted.rank),
                         mil_dims_string(b->arena, type->dims, type->rank));
    return b;
}

// Whether `var` broadcasts to the wanted shape, but not on its last `exact` axes. Left to the ops,
// a wrong operand might widen the result instead, or be blamed on an op that the user never wrote.
static bool expect_shape(mil_builder *b, const char *what, const mil_var *var, mil_dims wanted,
                         size_t exact) {
    return expect(b, what, var, 0, NULL) &&
           mil_builder_run(b, check_shape, &(shape_request){what, var->type, wanted, exact});
}

static axes axes_of(const mil_var *var) {
    const int64_t *dims = var->type->dims;
    return (axes){dims[0], dims[1], dims[2], dims[3]};
}

static mil_var *unary(mil_builder *b, const char *op, mil_var *x) {
    return MIL_BUILD(b, op, {"x", x});
}

static mil_var *binary(mil_builder *b, const char *op, mil_var *x, mil_var *y) {
    return MIL_BUILD(b, op, {"x", x}, {"y", y});
}

static mil_var *scaled(mil_builder *b, mil_var *x, double factor) {
    return binary(b, "mul", x, mil_build_float(b, factor));
}

static mil_var *reduce(mil_builder *b, const char *op, mil_var *x, int axis) {
    return MIL_BUILD(b, op, {"x", x}, {"axes", mil_build_int(b, axis)},
                     {"keep_dims", mil_build_bool(b, true)});
}

typedef struct {
    const mil_var *constant;
    mil_dims dims;
} redeclaration;

static void *redeclare(mil_builder *b, const void *request) {
    const redeclaration *wanted = request;
    const mil_var *constant = wanted->constant;
    const mil_type *type = mil_builder_type(b, constant->type->dtype, wanted->dims, false);
    if (constant->parts.codes)
        return mil_builder_extend_quantized(b, constant, type->rank);
    if (constant->kind == MIL_VAR_CONSTANT)
        return mil_builder_retype(b, constant, type);
    return mil_builder_var(
        b, (mil_var){.kind = constant->kind, .type = type, .elements = constant->elements});
}

// A quantized weight can only gain axes of size 1 at its end.
static bool can_redeclare(const mil_var *x, mil_dims dims) {
    if (!x || !mil_var_is_constant(x) ||
        mil_dims_product(dims.sizes, (uint32_t)dims.rank) != mil_type_elements(x->type))
        return false;
    return !x->parts.codes ||
           (dims.rank >= x->type->rank &&
            memcmp(dims.sizes, x->type->dims, x->type->rank * sizeof *dims.sizes) == 0);
}

// A constant is just declared anew: the ANE compiler would reshape it on every call.
static mil_var *reshape_to(mil_builder *b, mil_var *x, mil_dims dims) {
    if (can_redeclare(x, dims))
        return mil_builder_run(b, redeclare, &(redeclaration){x, dims});
    return MIL_BUILD(b, "reshape", {"x", x}, {"shape", mil_build_ints(b, dims)});
}

// Only one size can be -1. A 0 keeps the last axis as it is, and lets the one before it vary too.
static mil_var *reshape(mil_builder *b, mil_var *x, axes to) {
    int64_t last = (to.batch < 0 || to.size < 0) && to.positions < 0 ? 0 : to.positions;
    return reshape_to(b, x, MIL_DIMS(to.batch, to.heads, to.size, last));
}

static mil_var *swap_last_axes(mil_builder *b, mil_var *x) {
    return MIL_BUILD(b, "transpose", {"x", x}, {"perm", mil_build_ints(b, MIL_DIMS(0, 1, 3, 2))});
}

static mil_var *along_axis(mil_builder *b, mil_var *vector, uint32_t rank, uint32_t axis) {
    int64_t sizes[MIL_MAX_RANK];
    for (uint32_t i = 0; i < rank; i++)
        sizes[i] = i == axis ? vector->type->dims[0] : 1;
    return reshape_to(b, vector, (mil_dims){sizes, rank});
}

// A square overflows fp16 from 256 up, so x is first divided by its largest magnitude. That cancels
// out, if epsilon is divided by its square too.
mil_var *mil_build_rms_norm(mil_builder *b, mil_var *x, mil_var *gain, int axis, double epsilon) {
    if (!expect(b, "`x` of an RMS norm", x, 0, NULL) ||
        (gain && !expect_like(b, "the gain of an RMS norm", gain, x)))
        return NULL;
    if (!(epsilon >= 1e-12 && epsilon <= 1))
        return mil_builder_refuse(b, "the epsilon of an RMS norm must be from 1e-12 to 1");
    mil_dims dims = mil_var_dims(x);
    int along = axis < 0 ? axis + (int)dims.rank : axis;
    if (along < 0 || along >= (int)dims.rank)
        return mil_builder_refuse(b, "`x` of an RMS norm has rank %zu, and so no axis %d",
                                  dims.rank, axis);
    bool has_vector = gain && gain->type->rank == 1;
    if (gain && !expect_shape(b, "the gain of an RMS norm", gain,
                              has_vector ? (mil_dims){dims.sizes + along, 1} : dims, 0))
        return NULL;

    const double smallest_normal = 0x1p-14;
    mil_var *peak = binary(b, "maximum", reduce(b, "reduce_max", unary(b, "abs", x), axis),
                           mil_build_float(b, fmax(sqrt(epsilon), smallest_normal)));
    mil_var *unit = binary(b, "real_div", x, peak);
    mil_var *mean = reduce(b, "reduce_mean", binary(b, "mul", unit, unit), axis);
    mil_var *slack = binary(b, "real_div", mil_build_float(b, sqrt(epsilon)), peak);
    mil_var *root = unary(b, "sqrt", binary(b, "add", mean, binary(b, "mul", slack, slack)));
    mil_var *normal = binary(b, "real_div", unit, root);
    if (has_vector)
        gain = along_axis(b, gain, x->type->rank, (uint32_t)along);
    return gain ? binary(b, "mul", normal, gain) : normal;
}

// Constant weights run fastest as a 1x1 convolution; a product takes those that vary.
mil_var *mil_build_linear(mil_builder *b, mil_var *x, mil_var *weight, mil_var *bias) {
    if (!expect(b, "`x` of a linear layer", x, 4, "[N, C, 1, S]") ||
        !expect_weight(b, "the weight of a linear layer", weight, x) ||
        (bias && (!expect(b, "the bias of a linear layer", bias, 1, "[K]") ||
                  !expect_like(b, "the bias of a linear layer", bias, x))))
        return NULL;
    axes in = axes_of(x);
    int64_t outputs = weight->type->dims[0], inputs = weight->type->dims[1];
    if (in.size != 1)
        return mil_builder_refuse(
            b, "`x` of a linear layer must be [N, C, 1, S], but its axis 2 is %" PRId64, in.size);
    if (in.heads != inputs)
        return mil_builder_refuse(
            b, "the weight of a linear layer takes %" PRId64 " channels, but `x` has %" PRId64,
            inputs, in.heads);
    if (bias && !expect_shape(b, "the bias of a linear layer", bias, MIL_DIMS(outputs), 0))
        return NULL;

    mil_var *y;
    if (mil_var_is_constant(weight)) {
        y = MIL_BUILD(b, "conv", {"x", x},
                      {"weight", reshape(b, weight, (axes){outputs, inputs, 1, 1})});
    } else {
        y = binary(b, "matmul", reshape(b, weight, (axes){1, 1, outputs, inputs}),
                   reshape(b, x, (axes){in.batch, 1, inputs, in.positions}));
        y = reshape(b, y, (axes){in.batch, outputs, 1, in.positions});
    }
    return bias ? binary(b, "add", y, along_axis(b, bias, 4, 1)) : y;
}

// Reports from the ANE advise this form over `silu`. Where exp overflows, the result is rightly 0.
mil_var *mil_build_swiglu(mil_builder *b, mil_var *x, mil_var *gate, mil_var *up, mil_var *down) {
    if (!expect(b, "`x` of SwiGLU", x, 4, "[N, C, 1, S]") ||
        !expect_weight(b, "`gate` of SwiGLU", gate, x) ||
        !expect_weight(b, "`up` of SwiGLU", up, x) ||
        !expect_weight(b, "`down` of SwiGLU", down, x))
        return NULL;
    int64_t width = gate->type->dims[0], channels = axes_of(x).heads;
    if (!expect_shape(b, "`gate` of SwiGLU", gate, MIL_DIMS(width, channels), 2) ||
        !expect_shape(b, "`up` of SwiGLU", up, MIL_DIMS(width, channels), 2) ||
        !expect_shape(b, "`down` of SwiGLU", down, MIL_DIMS(MIL_DIM_UNKNOWN, width), 2))
        return NULL;

    mil_var *gated = mil_build_linear(b, x, gate, NULL);
    mil_var *decay = unary(b, "exp", scaled(b, gated, -1));
    mil_var *silu = binary(b, "real_div", gated, binary(b, "add", decay, mil_build_float(b, 1)));
    mil_var *hidden = binary(b, "mul", silu, mil_build_linear(b, x, up, NULL));
    return mil_build_linear(b, hidden, down, NULL);
}

mil_var *mil_build_split_heads(mil_builder *b, mil_var *x, int64_t heads) {
    if (mil_var_dims(x).rank != 4)
        return mil_builder_refuse(b, "`x` must be [N, H * D, 1, S] to be split into heads");
    axes in = axes_of(x);
    if (in.size != 1 || heads < 1 || in.heads < 0 || in.heads % heads)
        return mil_builder_refuse(b, "`x` is not [N, H * D, 1, S] with %" PRId64 " heads", heads);
    return reshape(b, x, (axes){in.batch, heads, in.heads / heads, in.positions});
}

mil_var *mil_build_merge_heads(mil_builder *b, mil_var *x) {
    if (mil_var_dims(x).rank != 4 || axes_of(x).heads < 0 || axes_of(x).size < 0)
        return mil_builder_refuse(b, "the heads to merge must be [N, H, D, S] with H and D known");
    axes in = axes_of(x);
    return reshape(b, x, (axes){in.batch, mil_dim_multiply(in.heads, in.size), 1, in.positions});
}

mil_var *mil_build_rotary(mil_builder *b, mil_var *x, mil_var *cosines, mil_var *sines) {
    if (!expect(b, "`x` of a rotary embedding", x, 4, "[N, H, D, S]") ||
        !expect(b, "the cosines of a rotary embedding", cosines, 4, "[1, 1, D, S]") ||
        !expect(b, "the sines of a rotary embedding", sines, 4, "[1, 1, D, S]") ||
        !expect_like(b, "the cosines of a rotary embedding", cosines, x) ||
        !expect_like(b, "the sines of a rotary embedding", sines, x))
        return NULL;
    if (axes_of(x).size > 0 && axes_of(x).size % 2)
        return mil_builder_refuse(
            b, "`x` of a rotary embedding must be [N, H, D, S] with an even D, not %" PRId64,
            axes_of(x).size);
    if (!expect_shape(b, "the cosines of a rotary embedding", cosines, mil_var_dims(x), 0) ||
        !expect_shape(b, "the sines of a rotary embedding", sines, mil_var_dims(x), 0))
        return NULL;

    mil_var *two = mil_build_int(b, 2);
    mil_var *low = MIL_BUILD(b, "split", {"x", x}, {"num_splits", two}, {"axis", two});
    mil_var *halves[] = {scaled(b, mil_var_next(low), -1), low};
    mil_var *turned =
        MIL_BUILD(b, "concat", {"values", mil_build_several(b, halves, 2)}, {"axis", two});
    mil_var *kept = binary(b, "mul", x, cosines);
    return binary(b, "add", kept, binary(b, "mul", turned, sines));
}

// The fused op ignores a constant mask, so this spells it out. The heads of a group are stacked as
// further rows of its query, so the keys and values are never copied.
mil_var *mil_build_attention(mil_builder *b, mil_var *query, mil_var *keys, mil_var *values,
                             mil_var *mask, double scale) {
    if (!expect(b, "the query of attention", query, 4, "[N, H, D, S]") ||
        !expect(b, "the keys of attention", keys, 4, "[N, G, D, L]") ||
        !expect(b, "the values of attention", values, 4, "[N, G, D, L]") ||
        !expect_like(b, "the keys of attention", keys, query) ||
        !expect_like(b, "the values of attention", values, query) ||
        (mask && !expect_like(b, "the mask of attention", mask, query)))
        return NULL;
    axes q = axes_of(query), k = axes_of(keys), v = axes_of(values);
    if (q.heads < 1 || q.size < 1 || k.heads < 1 || q.heads % k.heads)
        return mil_builder_refuse(b,
                                  "attention cannot share %" PRId64 " key heads among %" PRId64
                                  " query heads of %" PRId64,
                                  k.heads, q.heads, q.size);
    if (!isfinite(scale))
        return mil_builder_refuse(b, "the scale of attention must be finite");
    if (!expect_shape(b, "the keys of attention", keys,
                      MIL_DIMS(q.batch, k.heads, q.size, k.positions), 2) ||
        !expect_shape(b, "the values of attention", values,
                      MIL_DIMS(q.batch, k.heads, v.size, k.positions), 2) ||
        (mask && !expect_shape(b, "the mask of attention", mask,
                               MIL_DIMS(q.batch, q.heads, q.positions, k.positions), 0)))
        return NULL;
    int64_t rows = mil_dim_multiply(q.heads / k.heads, q.positions);

    // Scaled before the product, which could overflow otherwise.
    mil_var *x = swap_last_axes(b, scaled(b, query, scale != 0 ? scale : 1 / sqrt((double)q.size)));
    x = binary(b, "matmul", reshape(b, x, (axes){q.batch, k.heads, rows, q.size}), keys);
    x = reshape(b, x, (axes){q.batch, q.heads, q.positions, k.positions});
    x = unary(b, "softmax", mask ? binary(b, "add", x, mask) : x);
    x = reshape(b, x, (axes){q.batch, k.heads, rows, k.positions});
    x = MIL_BUILD(b, "matmul", {"x", x}, {"y", values}, {"transpose_y", mil_build_bool(b, true)});
    return swap_last_axes(b, reshape(b, x, (axes){q.batch, q.heads, q.positions, v.size}));
}

// A product with one-hot rows stands in for a scatter.
mil_var *mil_build_cache_update(mil_builder *b, mil_var *cache, mil_var *update, mil_var *slots) {
    if (!expect(b, "a cache", cache, 4, "[N, G, D, L]") ||
        !expect(b, "the update of a cache", update, 4, "[N, G, D, S]") ||
        !expect(b, "the slots of a cache update", slots, 4, "[1, 1, S, L]") ||
        !expect_like(b, "the update of a cache", update, cache) ||
        !expect_like(b, "the slots of a cache update", slots, cache))
        return NULL;
    axes old = axes_of(cache), new = axes_of(update);
    if (old.heads != new.heads || old.size != new.size)
        return mil_builder_refuse(b,
                                  "a cache has %" PRId64 " heads of %" PRId64
                                  ", but its update has %" PRId64 " of %" PRId64,
                                  old.heads, old.size, new.heads, new.size);
    if (!expect_shape(b, "the slots of a cache update", slots,
                      MIL_DIMS(old.batch, 1, new.positions, old.positions), 2))
        return NULL;

    axes merged = {new.batch, 1, mil_dim_multiply(new.heads, new.size), new.positions};
    mil_var *placed = reshape(b, binary(b, "matmul", reshape(b, update, merged), slots), old);
    mil_var *taken = reduce(b, "reduce_sum", slots, 2);
    mil_var *kept = binary(b, "mul", cache, binary(b, "sub", mil_build_float(b, 1), taken));
    return binary(b, "add", kept, placed);
}
