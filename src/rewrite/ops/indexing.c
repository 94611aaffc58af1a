#include <stdlib.h>

#include "ops/geometry.h"
#include "ops/query.h"
#include "rewrite/make.h"
#include "rewrite/ops/scatter_mode.h"
#include "rewrite/rewrites.h"
#include "rewrite/splice.h"

static const char as_slices[] = "writes it as slices and `concat`";

// Every form of indexing comes down to picking rows along one axis of a view of the tensor.
typedef struct {
    mil_shape view;
    uint32_t axis;
    int64_t *rows;
    int64_t count;
} row_selection;

// They are written out, or are few and computed from constants.
static bool read_rows(mil_rewriter *r, mil_parameter_name name, row_selection *p) {
    const double *numbers = mil_argument_elements(r, name, &p->count);
    mil_ints folded;
    if (!numbers) {
        if (!mil_known_ints_of(r->call, name, &folded) || !folded.count)
            return false;
        p->count = folded.count;
    }
    p->rows = MIL_NEW(r->arena, int64_t, (size_t)p->count);
    for (int64_t i = 0; i < p->count; i++)
        p->rows[i] = numbers ? (int64_t)numbers[i] : folded.items[i];
    return true;
}

// False for an index out of range, whose effect is not defined.
static bool count_from_front(int64_t *index, int64_t size) {
    if (size < 0 || *index < -size || *index >= size)
        return false;
    *index += *index < 0 ? size : 0;
    return true;
}

static bool pick_slices(mil_rewriter *r, const mil_type *source, row_selection *p) {
    if (!mil_axis_of(r->call, MIL_ARG_axis, source->rank, &p->axis))
        return false;
    mil_shape_of(&p->view, source);
    for (int64_t i = 0; i < p->count; i++)
        if (!count_from_front(&p->rows[i], source->dims[p->axis]))
            return false;
    return true;
}

// The axes that the coordinates name are merged into one.
static bool pick_coordinates(mil_rewriter *r, const mil_type *source, row_selection *p) {
    int64_t depth = mil_dim_from_end(mil_type_of(r->call, MIL_ARG_indices), 1);
    int64_t merged = depth > 0 ? mil_dims_product(source->dims, (uint32_t)depth) : -1;
    if (merged < 0)
        return false;
    p->count /= depth;
    for (int64_t i = 0; i < p->count; i++) {
        int64_t row = 0;
        for (int64_t d = 0; d < depth; d++) {
            if (!count_from_front(&p->rows[i * depth + d], source->dims[d]))
                return false;
            row = row * source->dims[d] + p->rows[i * depth + d];
        }
        p->rows[i] = row;
    }
    mil_shape_push(&p->view, merged);
    mil_shape_append(&p->view, source, (uint32_t)depth, source->rank);
    return true;
}

// Whole slices if the indices vary only along the axis; otherwise elements of the flat tensor.
static bool pick_elements(mil_rewriter *r, const mil_type *source, row_selection *p) {
    int64_t elements = mil_type_elements(source);
    if (elements < 0 || !pick_slices(r, source, p))
        return false;
    int64_t length = mil_type_of(r->call, MIL_ARG_indices)->dims[p->axis];
    int64_t inner = mil_dims_product(source->dims + p->axis + 1, source->rank - p->axis - 1);
    bool is_uniform = true;
    for (int64_t i = 0; i < p->count; i++)
        is_uniform &= p->rows[i] == p->rows[i / inner % length * inner];
    if (is_uniform) {
        p->count = length;
        for (int64_t i = 0; i < length; i++)
            p->rows[i] = p->rows[i * inner];
        return true;
    }
    for (int64_t i = 0; i < p->count; i++)
        p->rows[i] = (i / inner / length * source->dims[p->axis] + p->rows[i]) * inner + i % inner;
    p->view = (mil_shape){1, {elements}};
    p->axis = 0;
    return true;
}

static bool read_selection(mil_rewriter *r, const mil_type *source, row_selection *p) {
    int64_t batch = 0;
    if (mil_given(r->call, MIL_ARG_batch_dims) &&
        (!mil_int_of(r->call, MIL_ARG_batch_dims, &batch) || batch))
        return false;
    if (!read_rows(r, MIL_ARG_indices, p))
        return false;
    switch (mil_op_kind_of(r->site.op)) {
    case MIL_OP_gather_nd:
    case MIL_OP_scatter_nd: return pick_coordinates(r, source, p);
    case MIL_OP_gather_along_axis:
    case MIL_OP_scatter_along_axis: return pick_elements(r, source, p);
    default: return pick_slices(r, source, p);
    }
}

static bool has_few_segments(const row_selection *p) {
    int64_t segments = 1;
    for (int64_t i = 1; i < p->count; i++)
        segments += p->rows[i] != p->rows[i - 1] + 1;
    return segments <= MIL_MOST_SEGMENTS;
}

static bool can_view(const mil_type *type, const mil_shape *view) {
    return mil_can_reshape(type, view->dims, view->rank);
}

// Whether `count` rows of the view can take the shape of `type`, and the other way round.
static bool can_hold_rows(const mil_type *type, mil_shape view, uint32_t axis, int64_t count) {
    view.dims[axis] = count;
    return can_view(type, &view);
}

static mil_operand viewed(mil_rewriter *r, mil_parameter_name name, const mil_shape *view) {
    return mil_make_reshape(r, mil_argument_of(r, name), view->dims, view->rank);
}

static void replace_reshaped(mil_rewriter *r, mil_operand x) {
    mil_replace(r, mil_make_reshape(r, x, r->result->dims, r->result->rank));
}

void mil_rewrite_gather(mil_rewriter *r) {
    const mil_type *source = mil_type_of(r->call, MIL_ARG_x);
    row_selection p = {0};
    if (!read_selection(r, source, &p) || !has_few_segments(&p) || !can_view(source, &p.view) ||
        !can_hold_rows(r->result, p.view, p.axis, p.count) || !mil_offer(r, as_slices, NULL))
        return;
    mil_operand x = viewed(r, MIL_ARG_x, &p.view);
    mil_splice picked = {r, p.axis};
    for (int64_t i = 0; i < p.count; i++)
        mil_splice_add(&picked, x, p.rows[i], 1);
    replace_reshaped(r, mil_splice_join(&picked));
}

// Row `update` of the updates goes to row `target` of the data, in this pass over the data.
typedef struct {
    int64_t pass, target, update;
} placement;

static int compare_placements(const void *left, const void *right) {
    const placement *a = left, *b = right;
    if (a->pass != b->pass)
        return a->pass < b->pass ? -1 : 1;
    if (a->target != b->target)
        return a->target < b->target ? -1 : 1;
    return (a->update > b->update) - (a->update < b->update);
}

typedef struct {
    placement *items; // by pass, and then by target
    size_t count;
} placements;

// A row that is named several times takes its updates in turn, a pass for each, and so rounds as
// the op does. If they replace it, the last one alone counts.
static placements place_rows(mil_rewriter *r, const row_selection *p, bool replaces) {
    placement *items = MIL_NEW(r->arena, placement, (size_t)p->count);
    for (int64_t i = 0; i < p->count; i++)
        items[i] = (placement){0, p->rows[i], i};
    qsort(items, (size_t)p->count, sizeof *items, compare_placements);
    size_t count = 0;
    for (int64_t i = 0; i < p->count; i++) {
        bool repeats = count && items[count - 1].target == items[i].target;
        if (repeats && replaces)
            count--;
        else if (repeats)
            items[i].pass = items[count - 1].pass + 1;
        items[count++] = items[i];
    }
    qsort(items, count, sizeof *items, compare_placements);
    return (placements){items, count};
}

// How many placements from `first` on move adjacent rows to adjacent rows in one pass.
static size_t segment_length(placements all, size_t first) {
    size_t end = first + 1;
    for (const placement *next = all.items + end; end < all.count; next++, end++)
        if (next->pass != next[-1].pass || next->target != next[-1].target + 1 ||
            next->update != next[-1].update + 1)
            break;
    return end - first;
}

// Makes the pass that starts at `*next`, and moves that to the following one.
static mil_operand scatter_pass(mil_rewriter *r, mil_operand data, mil_operand updates,
                                uint32_t axis, mil_op_kind combination, placements all,
                                size_t *next) {
    mil_splice whole = {r, axis};
    int64_t done = 0, pass = all.items[*next].pass;
    while (*next < all.count && all.items[*next].pass == pass) {
        placement first = all.items[*next];
        int64_t length = (int64_t)segment_length(all, *next);
        mil_operand rows = mil_make_slice(r, updates, axis, first.update, length);
        if (combination)
            rows = mil_make_binary(r, combination,
                                   mil_make_slice(r, data, axis, first.target, length), rows);
        mil_splice_add(&whole, data, done, first.target - done);
        mil_splice_add(&whole, rows, 0, length);
        done = first.target + length;
        *next += (size_t)length;
    }
    mil_splice_add(&whole, data, done, mil_value_type(data)->dims[axis] - done);
    return mil_splice_join(&whole);
}

void mil_rewrite_scatter(mil_rewriter *r) {
    const mil_type *source = mil_type_of(r->call, MIL_ARG_data);
    row_selection p = {0};
    mil_op_kind combination;
    if (!mil_read_scatter_mode(r->call, &combination) || !read_selection(r, source, &p) ||
        !can_view(source, &p.view) ||
        !can_hold_rows(mil_type_of(r->call, MIL_ARG_updates), p.view, p.axis, p.count))
        return;
    placements all = place_rows(r, &p, !combination);
    size_t segments = 0;
    for (size_t i = 0; i < all.count; i += segment_length(all, i))
        segments++;
    if (segments > MIL_MOST_SEGMENTS || !mil_offer(r, as_slices, NULL))
        return;
    mil_operand data = viewed(r, MIL_ARG_data, &p.view);
    p.view.dims[p.axis] = p.count;
    mil_operand updates = viewed(r, MIL_ARG_updates, &p.view);
    for (size_t next = 0; next < all.count;)
        data = scatter_pass(r, data, updates, p.axis, combination, all, &next);
    replace_reshaped(r, data);
}

static bool is_whole(const mil_slice_axis *axis, int64_t size) {
    return axis->first == 0 && axis->stride == 1 && axis->count == size;
}

static uint32_t next_partial_axis(const mil_slice *slice, const mil_type *x, uint32_t axis) {
    while (axis < slice->count && is_whole(&slice->axes[axis], x->dims[axis]))
        axis++;
    return axis;
}

// Takes out the rows that the slice crosses on this axis, updates them, and puts them back.
static mil_operand update_axis(mil_rewriter *r, mil_operand x, mil_operand update,
                               const mil_slice *slice, uint32_t axis) {
    if (axis == slice->count)
        return update;
    mil_slice_axis a = slice->axes[axis];
    // One segment, or else one for each row.
    int64_t segments = a.stride == 1 ? 1 : a.count, length = a.stride == 1 ? a.count : 1;
    uint32_t inner = next_partial_axis(slice, mil_value_type(x), axis + 1);
    mil_splice crossed = {r, axis}, whole = {r, axis};
    if (inner < slice->count) {
        for (int64_t i = 0; i < segments; i++)
            mil_splice_add(&crossed, x, a.first + i * a.stride, length);
        update = update_axis(r, mil_splice_join(&crossed), update, slice, inner);
    }
    int64_t done = 0;
    for (int64_t i = 0; i < segments; i++) {
        int64_t segment = a.stride < 0 ? segments - 1 - i : i, first = a.first + segment * a.stride;
        mil_splice_add(&whole, x, done, first - done);
        mil_splice_add(&whole, update, segment, length);
        done = first + length;
    }
    mil_splice_add(&whole, x, done, mil_value_type(x)->dims[axis] - done);
    return mil_splice_join(&whole);
}

void mil_rewrite_slice_update(mil_rewriter *r) {
    mil_slice slice;
    // Chips that take states need this very op between the read and the write.
    const mil_op *producer = mil_operand_producer(mil_op_operand(r->site.op, MIL_ARG_x));
    if (mil_op_kind_of(producer) == MIL_OP_read_state || !mil_slice_of(r->call, &slice))
        return;
    const mil_type *x = mil_type_of(r->call, MIL_ARG_x);
    mil_shape region = {0};
    for (uint32_t i = 0; i < slice.count; i++) {
        const mil_slice_axis *a = &slice.axes[i];
        if (a->first == MIL_NO_VALUE || a->stride == MIL_NO_VALUE || a->count <= 0 ||
            x->dims[i] < 0 || (a->stride != 1 && a->count > MIL_MOST_SEGMENTS))
            return;
        mil_shape_push(&region, a->count);
    }
    int64_t elements = mil_type_elements(mil_type_of(r->call, MIL_ARG_update));
    if (elements != mil_dims_product(region.dims, region.rank) || !mil_offer(r, as_slices, NULL))
        return;
    mil_operand update = viewed(r, MIL_ARG_update, &region);
    mil_replace(r, update_axis(r, mil_argument_of(r, MIL_ARG_x), update, &slice,
                               next_partial_axis(&slice, x, 0)));
}

void mil_rewrite_sliding_windows(mil_rewriter *r) {
    const mil_type *source = mil_type_of(r->call, MIL_ARG_x);
    mil_splice windows = {r};
    int64_t size, stride;
    if (!mil_axis_of(r->call, MIL_ARG_axis, source->rank, &windows.axis) ||
        !mil_int_of(r->call, MIL_ARG_size, &size) || !mil_int_of(r->call, MIL_ARG_stride, &stride))
        return;
    int64_t count = r->result->dims[windows.axis];
    bool are_adjacent = stride == size;
    if (count < 0 || (!are_adjacent && count > MIL_MOST_SEGMENTS) ||
        !mil_can_reshape(source, r->result->dims, r->result->rank) ||
        !mil_offer(r, as_slices, NULL))
        return;
    mil_operand x = mil_argument_of(r, MIL_ARG_x);
    for (int64_t i = 0; i < (are_adjacent ? 1 : count); i++)
        mil_splice_add(&windows, x, i * stride, are_adjacent ? count * size : size);
    replace_reshaped(r, mil_splice_join(&windows));
}

static mil_operand reverse_head(mil_rewriter *r, mil_operand x, uint32_t axis, int64_t length) {
    if (length <= 1)
        return x;
    mil_operand head = MIL_MAKE(r, reverse, {MIL_ARG_x, mil_make_slice(r, x, axis, 0, length)},
                                {MIL_ARG_axes, mil_graph_ints(r->site.graph, &(int64_t){axis}, 1)});
    mil_splice sequence = {r, axis};
    mil_splice_add(&sequence, head, 0, length);
    mil_splice_add(&sequence, x, length, mil_value_type(x)->dims[axis] - length);
    return mil_splice_join(&sequence);
}

void mil_rewrite_reverse_sequence(mil_rewriter *r) {
    const mil_type *source = mil_type_of(r->call, MIL_ARG_x);
    mil_splice batch = {r};
    row_selection lengths = {0};
    uint32_t axis;
    if (!mil_axis_of(r->call, MIL_ARG_batch_axis, source->rank, &batch.axis) ||
        !mil_axis_of(r->call, MIL_ARG_seq_axis, source->rank, &axis) || axis == batch.axis ||
        !read_rows(r, MIL_ARG_lengths, &lengths) || lengths.count != source->dims[batch.axis] ||
        lengths.count > MIL_MOST_SEGMENTS)
        return;
    for (int64_t i = 0; i < lengths.count; i++)
        if (lengths.rows[i] < 0 || lengths.rows[i] > source->dims[axis])
            return;
    if (!mil_offer(r, "writes it with `reverse` and `concat`", NULL))
        return;
    mil_operand x = mil_argument_of(r, MIL_ARG_x);
    for (int64_t i = 0; i < lengths.count; i++) {
        mil_operand row = mil_make_slice(r, x, batch.axis, i, 1);
        mil_splice_add(&batch, reverse_head(r, row, axis, lengths.rows[i]), 0, 1);
    }
    mil_replace(r, mil_splice_join(&batch));
}
