// Enumerated shapes.
#include <inttypes.h>
#include <stdlib.h>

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

static void check_shape(mil_builder *b, const mil_draft *draft, const mil_input_dims *shape) {
    const mil_symbol *name = mil_builder_name(b, shape->input);
    const mil_symbol *port = mil_symbol_find(&draft->ports, mil_symbol_text(name));
    const mil_variable *input = port ? port->meaning : NULL;
    if (!input || mil_type_elements(input->type) != MIL_DIM_UNKNOWN)
        mil_builder_stop(b, "`%s` has no input `%s` with a `?`", draft->name->text, name->text);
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
static const mil_input_dims *checked_shapes(mil_builder *b, const mil_draft *draft,
                                            const combination *given) {
    for (size_t i = 0; i < given->count; i++)
        check_shape(b, draft, &given->shapes[i]);
    if (!given->count || given->count != draft->flexible_inputs)
        mil_builder_stop(b, "an enumerated shape covers each input with a `?`: %zu here, not %zu",
                         draft->flexible_inputs, given->count);
    mil_input_dims *sorted = mil_arena_copy(b->arena, given->shapes, given->count, sizeof *sorted);
    qsort(sorted, given->count, sizeof *sorted, compare_inputs);
    for (size_t i = 1; i < given->count; i++)
        if (compare_inputs(&sorted[i - 1], &sorted[i]) == 0)
            mil_builder_stop(b, "`%s` is given two shapes at once", sorted[i].input);
    return sorted;
}

static void *add_combination(mil_builder *b, const void *request) {
    const combination *given = request;
    mil_draft *draft = mil_builder_draft(b);
    const mil_input_dims *shapes = checked_shapes(b, draft, given);
    mil_buffer signature = {.arena = b->arena}, dict = {.arena = b->arena};
    for (size_t i = 0; i < given->count; i++) {
        mil_dims dims = shapes[i].dims;
        mil_shape_key_add(&signature, mil_text_of(shapes[i].input), dims.sizes, dims.rank);
        mil_putf(&dict, "%s{\"%s\", %s}", i ? ", " : "", shapes[i].input,
                 mil_dims_string(b->arena, dims.sizes, dims.rank));
    }
    if (mil_symbol_find(&draft->shape_signatures, mil_buffer_text(&signature)))
        mil_builder_stop(b, "%s is enumerated already", mil_buffer_string(&dict));
    mil_intern(&draft->shape_signatures, mil_buffer_text(&signature));

    mil_buffer *all = &draft->enumerated_shapes;
    const char *entries = mil_buffer_string(&dict);
    if (!all->length)
        draft->default_shapes = entries;
    mil_putf(all, "%s{\"%08" PRIx32 "\", {%s}}", all->length ? ", " : "",
             mil_shape_key(mil_buffer_text(&signature)), entries);
    return draft;
}

bool mil_build_shapes(mil_builder *b, const mil_input_dims *shapes, size_t count) {
    return mil_builder_run(b, add_combination, &(combination){shapes, count});
}

static const mil_type *keyed(mil_builder *b, mil_type_kind kind, const mil_type *value) {
    return mil_builder_pair_type(b, kind, mil_builder_string_type(b), value);
}

mil_attributes mil_builder_shape_attributes(mil_builder *b, mil_draft *draft) {
    if (!draft->enumerated_shapes.length)
        return (mil_attributes){0};
    const mil_type *shape = mil_builder_type(b, MIL_INT32, MIL_DIMS(MIL_DIM_UNKNOWN), true);
    const mil_type *shapes = keyed(b, MIL_TYPE_DICT, shape);
    const mil_type *type =
        mil_builder_pair_type(b, MIL_TYPE_TUPLE, keyed(b, MIL_TYPE_TUPLE, shapes),
                              keyed(b, MIL_TYPE_TUPLE, keyed(b, MIL_TYPE_DICT, shapes)));
    const char *literal =
        mil_arena_printf(b->arena, "((\"DefaultShapes\", {%s}), (\"EnumeratedShapes\", {%s}))",
                         draft->default_shapes, mil_buffer_string(&draft->enumerated_shapes));
    return mil_builder_attribute(b, "FlexibleShapeInformation", mil_inline_value(b, type, literal));
}
