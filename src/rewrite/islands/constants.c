// The ANE's compiler does not fold ops of constants, so an int32 or fp32 among them is refused.
#include <math.h>

#include "ast/packed.h"
#include "graph/analysis.h"
#include "ops/fold.h"
#include "ops/geometry.h"
#include "ops/query.h"
#include "rewrite/make.h"
#include "rewrite/rewrites.h"

enum {
    MOST_ELEMENTS_IN_ALL = 1 << 21,
};

typedef struct {
    mil_rewriter *r;
    mil_arena *arena;
    const double **results; // by variable index; NULL unless it is folded
    int64_t room;
} folder;

// Which element of an operand each element of a result comes from: along each axis of the result,
// index `first + i * step`, modulo `size`, times `stride`.
typedef struct {
    int64_t first, step, size, stride;
} source_axis;

typedef struct {
    mil_shape shape; // that is walked
    source_axis axes[MIL_MAX_RANK];
} source_map;

static const double *elements_of(folder *f, const mil_operand *operand) {
    int64_t count = mil_type_elements(mil_operand_type(operand));
    if (!mil_operand_constant(operand))
        return operand->variable ? f->results[operand->variable->index] : NULL;
    return count <= MIL_MOST_WRITTEN_ELEMENTS ? mil_constant_elements(f->r, operand, &count) : NULL;
}

// The operand broadcast or tiled to the result.
static source_map repeating(const mil_type *x, const mil_type *result) {
    source_map map;
    mil_shape_of(&map.shape, result);
    int64_t stride = 1;
    for (uint32_t back = 1; back <= result->rank; back++) {
        int64_t size = back <= x->rank ? mil_dim_from_end(x, back) : 1;
        map.axes[result->rank - back] = (source_axis){0, 1, size, stride};
        stride *= size;
    }
    return map;
}

static double *mapped(folder *f, const mil_operand *operand, const source_map *map) {
    const double *from = elements_of(f, operand);
    int64_t count = mil_dims_product(map->shape.dims, map->shape.rank);
    double *to = from ? MIL_NEW(f->r->arena, double, (size_t)count) : NULL;
    for (int64_t i = 0; to && i < count; i++) {
        int64_t rest = i, index = 0;
        for (uint32_t axis = map->shape.rank; axis--; rest /= map->shape.dims[axis]) {
            const source_axis *a = &map->axes[axis];
            index += (a->first + rest % map->shape.dims[axis] * a->step) % a->size * a->stride;
        }
        to[i] = from[index];
    }
    return to;
}

static double *repeated(folder *f, const mil_op *op, mil_parameter_name name) {
    const mil_operand *operand = mil_op_operand(op, name);
    if (!operand)
        return NULL;
    source_map map = repeating(mil_operand_type(operand), op->results->type);
    return mapped(f, operand, &map);
}

static double *fold_reshape(folder *f, const mil_op *op) {
    const mil_type *x = mil_op_type(op, MIL_ARG_x);
    source_map map = repeating(x, x);
    return mapped(f, mil_op_operand(op, MIL_ARG_x), &map);
}

static double *fold_transpose(folder *f, const mil_op *op) {
    const mil_type *x = mil_op_type(op, MIL_ARG_x);
    mil_ints perm;
    uint64_t set;
    if (!mil_axes_of(f->r->call, MIL_ARG_perm, x->rank, &perm, &set))
        return NULL;
    source_map plain = repeating(x, x), map = repeating(x, op->results->type);
    for (uint32_t i = 0; i < perm.count; i++)
        map.axes[i] = plain.axes[perm.items[i]];
    return mapped(f, mil_op_operand(op, MIL_ARG_x), &map);
}

static double *fold_slice(folder *f, const mil_op *op) {
    const mil_type *x = mil_op_type(op, MIL_ARG_x);
    mil_slice slice;
    if (!mil_slice_of(f->r->call, &slice))
        return NULL;
    source_map map = repeating(x, x);
    for (uint32_t i = 0; i < slice.count; i++) {
        const mil_slice_axis *axis = &slice.axes[i];
        if (axis->first < 0 || axis->first >= x->dims[i] || axis->stride == MIL_NO_VALUE ||
            axis->count <= 0)
            return NULL;
        map.axes[i].first = axis->first;
        map.axes[i].step = axis->stride;
        map.shape.dims[i] = axis->count;
    }
    return mapped(f, mil_op_operand(op, MIL_ARG_x), &map);
}

static double *fold_range(folder *f, const mil_op *op, int64_t count) {
    double *start = repeated(f, op, MIL_ARG_start), *step = repeated(f, op, MIL_ARG_step);
    for (int64_t i = 0; start && step && i < count; i++)
        start[i] += (double)i * step[i];
    return step ? start : NULL;
}

static double *fold_select(folder *f, const mil_op *op, int64_t count) {
    double *condition = repeated(f, op, MIL_ARG_cond);
    double *a = repeated(f, op, MIL_ARG_a), *b = repeated(f, op, MIL_ARG_b);
    for (int64_t i = 0; condition && a && b && i < count; i++)
        a[i] = condition[i] != 0 ? a[i] : b[i];
    return condition && b ? a : NULL;
}

static double *fold_binary(folder *f, const mil_op *op, int64_t count) {
    if (isnan(mil_fold_pair(mil_op_kind_of(op), 1, 1)) || !mil_op_operand(op, MIL_ARG_y))
        return NULL;
    double *x = repeated(f, op, MIL_ARG_x), *y = x ? repeated(f, op, MIL_ARG_y) : NULL;
    for (int64_t i = 0; y && i < count; i++)
        x[i] = mil_fold_pair(mil_op_kind_of(op), x[i], y[i]);
    return y ? x : NULL;
}

static double *fold_cast(folder *f, const mil_op *op, int64_t count) {
    double *x = repeated(f, op, MIL_ARG_x);
    for (int64_t i = 0; x && op->results->type->dtype == MIL_BOOL && i < count; i++)
        x[i] = x[i] != 0;
    return x;
}

// Inference follows short vectors through more ops, from `shape` on.
static double *inferred(folder *f, const mil_op *op) {
    mil_ints known;
    if (!mil_ints_of_operand(f->r->call, &(mil_operand){op->results}, &known) ||
        !mil_ints_are_known(&known))
        return NULL;
    double *numbers = MIL_NEW(f->r->arena, double, known.count);
    for (uint32_t i = 0; i < known.count; i++)
        numbers[i] = (double)known.items[i];
    return numbers;
}

static double *fold(folder *f, const mil_op *op, int64_t count) {
    double *known = inferred(f, op);
    const mil_operand *x = mil_op_operand(op, MIL_ARG_x);
    if (known || (x && !elements_of(f, x)))
        return known;
    switch (mil_op_kind_of(op)) {
    case MIL_OP_cast: return fold_cast(f, op, count);
    case MIL_OP_expand_dims:
    case MIL_OP_flatten2d:
    case MIL_OP_identity:
    case MIL_OP_reshape:
    case MIL_OP_squeeze: return fold_reshape(f, op);
    case MIL_OP_fill:
    case MIL_OP_fill_like: return repeated(f, op, MIL_ARG_value);
    case MIL_OP_range_1d: return fold_range(f, op, count);
    case MIL_OP_select: return fold_select(f, op, count);
    case MIL_OP_slice_by_index:
    case MIL_OP_slice_by_size: return fold_slice(f, op);
    case MIL_OP_tile: return repeated(f, op, MIL_ARG_x);
    case MIL_OP_transpose: return fold_transpose(f, op);
    default: return fold_binary(f, op, count);
    }
}

// False if one would wrap around, be cut or overflow: that is for the device, or another rule.
static bool round_to(mil_dtype dtype, double *numbers, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        double number = numbers[i];
        if (mil_dtype_is_float(dtype))
            numbers[i] = mil_round_float(mil_dtype_format(dtype), number);
        if (isnan(number) || !isinf(number) != !isinf(numbers[i]) ||
            !mil_packed_holds(dtype, numbers[i]))
            return false;
    }
    return true;
}

static void try_folding(folder *f, const mil_op *op) {
    const mil_type *type = op->result_count == 1 ? op->results->type : NULL;
    int64_t count = mil_type_is_tensor(type) ? mil_type_elements(type) : 0;
    if (count <= 0 || count > MIL_MOST_WRITTEN_ELEMENTS || count > f->room ||
        type->dtype == MIL_STRING || op->extras || !op->argument_count || !mil_bind_op(f->r, op) ||
        f->r->call->results.count != 1 || !mil_type_equal(f->r->call->results.items[0], type))
        return;
    double *numbers = fold(f, op, count);
    if (!numbers || !round_to(type->dtype, numbers, count))
        return;
    f->results[op->results->index] =
        mil_arena_copy(f->arena, numbers, (size_t)count, sizeof *numbers);
    f->room -= count;
}

static void *fold_function(mil_arena *arena, void *rewriter) {
    mil_rewriter *r = rewriter;
    uint32_t count = mil_graph_function(r->site.graph)->variable_count;
    folder f = {r, arena, MIL_NEW(arena, const double *, count), MOST_ELEMENTS_IN_ALL};
    for (const mil_op *op = mil_graph_first_op(r->site.graph); op; op = mil_op_next(op))
        try_folding(&f, op);
    return (void *)f.results;
}

static const double *result_of(const double *const *results, const mil_op *op) {
    return op->result_count == 1 ? results[op->results->index] : NULL;
}

static void replace_by_constant(mil_graph *graph, const mil_op *op, const double *elements) {
    mil_inserter at = mil_insert_before(graph, op);
    const mil_value *value = mil_graph_tensor(graph, op->results->type, elements).value;
    mil_replace_op(graph, op, (mil_operand){mil_insert_constant(&at, value)});
}

static bool has_fp32(const mil_op *op) {
    const mil_type *x = mil_op_type(op, MIL_ARG_x);
    return op->results->type->dtype == MIL_FP32 || (x && x->dtype == MIL_FP32);
}

static void fold_site(mil_rewriter *r, bool stands_for_all) {
    if (!mil_has_graph(r))
        return;
    mil_graph *graph = r->site.graph;
    const double *const *results = mil_graph_analyse(graph, fold_function, r);
    const mil_op *site = r->site.op;
    if (!result_of(results, site) || !mil_offer(r, "writes its result as a constant", NULL))
        return;
    for (const mil_op *op = mil_op_next(site); op && stands_for_all; op = mil_op_next(op))
        if (result_of(results, op) && has_fp32(op))
            replace_by_constant(graph, op, result_of(results, op));
    replace_by_constant(graph, site, result_of(results, site));
}

void mil_rewrite_constant(mil_rewriter *r) {
    fold_site(r, false);
}

// Through Core ML, one finding stands for all the ops in fp32.
void mil_rewrite_fp32_constants(mil_rewriter *r) {
    fold_site(r, !r->site.target.is_direct);
}
