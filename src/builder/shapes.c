// Enumerated shapes.
#include <inttypes.h>
#include <stdlib.h>

#include "ast/flexible.h"
#include "ast/printer.h"
#include "builder/builder.h"
#include "model/shape_key.h"

typedef struct {
    const mil_input_dims *shapes;
    size_t count;
} combination;

static int compare_inputs(const void *a, const void *b) {
    return strcmp(((const mil_input_dims *)a)->input, ((const mil_input_dims *)b)->input);
}

static void check_shape(mil_builder *b, const mil_built_function *function,
                        const mil_input_dims *shape) {
    const mil_symbol *name = mil_builder_name(b, shape->input);
    const mil_symbol *port = mil_symbol_find(&function->ports, mil_symbol_text(name));
    const mil_variable *input = port ? port->meaning : NULL;
    if (!input || !mil_type_is_tensor(input->type) ||
        mil_type_elements(input->type) != MIL_DIM_UNKNOWN)
        mil_builder_stop(b, "`%s` has no input `%s` with a `?`", function->name->text, name->text);
    const mil_type *type = mil_builder_type(b, input->type->dtype, shape->dims, false);
    bool fits = mil_type_agrees(input->type, type);
    for (uint32_t i = 0; i < type->rank; i++)
        fits &= type->dims[i] <= INT32_MAX;
    if (!fits)
        mil_builder_stop(b, "`%s` is %s, and cannot take the shape %s", name->text,
                         mil_dims_string(b->arena, input->type->dims, input->type->rank),
                         mil_dims_string(b->arena, type->dims, type->rank));
}

// In the order of their names.
static const mil_input_dims *checked_shapes(mil_builder *b, const mil_built_function *function,
                                            const combination *given) {
    for (size_t i = 0; i < given->count; i++)
        check_shape(b, function, &given->shapes[i]);
    if (!given->count || given->count != function->flexible_inputs)
        mil_builder_stop(b, "an enumerated shape covers each input with a `?`: %zu here, not %zu",
                         function->flexible_inputs, given->count);
    mil_input_dims *sorted = mil_arena_copy(b->arena, given->shapes, given->count, sizeof *sorted);
    qsort(sorted, given->count, sizeof *sorted, compare_inputs);
    for (size_t i = 1; i < given->count; i++)
        if (compare_inputs(&sorted[i - 1], &sorted[i]) == 0)
            mil_builder_stop(b, "`%s` is given two shapes at once", sorted[i].input);
    return sorted;
}

static void *add_combination(mil_builder *b, const void *request) {
    const combination *given = request;
    mil_built_function *function = mil_builder_function(b);
    const mil_input_dims *shapes = checked_shapes(b, function, given);
    mil_input_shape *items = MIL_NEW(b->arena, mil_input_shape, given->count);
    mil_input_shapes listed = {.items = items, .count = (uint32_t)given->count};
    mil_buffer signature = {.arena = b->arena};
    for (size_t i = 0; i < given->count; i++) {
        mil_dims dims = shapes[i].dims;
        mil_shape_key_add(&signature, mil_text_of(shapes[i].input), dims.sizes, dims.rank);
        items[i] =
            (mil_input_shape){mil_builder_name(b, shapes[i].input),
                              mil_arena_copy(b->arena, dims.sizes, dims.rank, sizeof *dims.sizes),
                              (uint32_t)dims.rank};
    }
    if (mil_symbol_find(&function->shape_signatures, mil_buffer_text(&signature))) {
        mil_buffer text = {.arena = b->arena};
        mil_put_input_shapes(&text, &listed);
        mil_builder_stop(b, "%s is enumerated already", mil_buffer_string(&text));
    }
    mil_intern(&function->shape_signatures, mil_buffer_text(&signature));
    listed.key = mil_text_of(
        mil_arena_printf(b->arena, "%08" PRIx32, mil_shape_key(mil_buffer_text(&signature))));
    MIL_PUSH(b->arena, function->enumerated_shapes, listed);
    return function;
}

bool mil_build_shapes(mil_builder *b, const mil_input_dims *shapes, size_t count) {
    return mil_builder_run(b, add_combination, &(combination){shapes, count});
}
