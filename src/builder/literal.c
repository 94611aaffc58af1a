// Constants that are written in the text.
#include "ast/packed.h"
#include "builder/builder.h"

// Each element takes some 15 bytes of text; more belong in the weight file.
enum { MOST_ELEMENTS = 1 << 24 };

static void expect_held(mil_builder *b, mil_dtype dtype, double number) {
    if (mil_packed_holds(dtype, number))
        return;
    mil_buffer text = {.arena = b->arena};
    mil_put_decimal(&text, number, 15);
    mil_builder_stop(b, "%s cannot be written as %s", mil_buffer_string(&text),
                     mil_dtype_name(dtype));
}

mil_var *mil_builder_retype(mil_builder *b, const mil_var *constant, const mil_type *type) {
    mil_var *var = mil_builder_var(b, (mil_var){.kind = MIL_VAR_CONSTANT,
                                                .type = type,
                                                .stem = constant->stem,
                                                .value = constant->value,
                                                .elements = constant->elements});
    var->value.type = type;
    if (constant->elements) {
        for (int64_t i = 0, count = mil_type_elements(type); i < count; i++)
            expect_held(b, type->dtype, constant->elements[i]);
        var->value = mil_tensor_value(b->arena, type, constant->elements);
    }
    return var;
}

typedef struct {
    const char *dtype;
    mil_dims dims;
    const double *elements;
} literal_request;

// An empty tensor is written with a pair of brackets for each element of its leading axes.
static void check_size(mil_builder *b, const mil_type *type) {
    int64_t pieces = 1;
    for (uint32_t i = 0; i < type->rank && type->dims[i]; i++)
        pieces = mil_dim_multiply(pieces, type->dims[i]);
    if (pieces > MOST_ELEMENTS)
        mil_builder_stop(b, "a literal has at most %d elements; make this a weight", MOST_ELEMENTS);
}

static void *add_literal(mil_builder *b, const void *request) {
    const literal_request *given = request;
    mil_text name = mil_text_of(given->dtype ? given->dtype : "");
    mil_var_kind kind = mil_text_is(name, "int")     ? MIL_VAR_ANY_INT
                        : mil_text_is(name, "float") ? MIL_VAR_ANY_FLOAT
                                                     : MIL_VAR_CONSTANT;
    mil_dtype dtype = kind == MIL_VAR_ANY_INT     ? MIL_INT32
                      : kind == MIL_VAR_ANY_FLOAT ? MIL_FP16
                                                  : mil_builder_dtype(b, given->dtype);
    const mil_type *type = mil_builder_type(b, dtype, given->dims, false);
    check_size(b, type);
    size_t count = (size_t)mil_type_elements(type);
    if (count && !given->elements)
        mil_builder_stop(b, "a literal's elements are NULL");
    double *elements = MIL_NEW(b->arena, double, count + 1);
    if (count)
        memcpy(elements, given->elements, count * sizeof *elements);
    mil_var literal = {.kind = kind, .type = type, .elements = elements};
    return kind == MIL_VAR_CONSTANT ? mil_builder_retype(b, &literal, type)
                                    : mil_builder_var(b, literal);
}

mil_var *mil_build_literal(mil_builder *b, const char *dtype, mil_dims dims,
                           const double *elements) {
    return mil_builder_run(b, add_literal, &(literal_request){dtype, dims, elements});
}

static void *add_ints(mil_builder *b, const void *request) {
    const mil_dims *items = request;
    double *elements = MIL_NEW(b->arena, double, items->rank);
    for (size_t i = 0; i < items->rank; i++)
        elements[i] = (double)items->sizes[i];
    return add_literal(b, &(literal_request){"int", MIL_DIMS((int64_t)items->rank), elements});
}

mil_var *mil_build_ints(mil_builder *b, mil_dims items) {
    return mil_builder_run(b, add_ints, &items);
}

static void *add_string(mil_builder *b, const void *text) {
    mil_value value =
        mil_string_value(&b->program->types, mil_text_of(mil_builder_string(b, text)));
    return mil_builder_var(b,
                           (mil_var){.kind = MIL_VAR_CONSTANT, .type = value.type, .value = value});
}

mil_var *mil_build_string(mil_builder *b, const char *text) {
    return mil_builder_run(b, add_string, text);
}
