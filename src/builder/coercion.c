// The type that a bare number takes from the op that it is given to.
#include "builder/builder.h"

// What the arguments with a type have shown so far. MIL_BOOL stands for nothing.
typedef struct {
    mil_dtype shared[2]; // by the parameters marked T, and U
    mil_dtype data;      // the first float
} context;

static void learn(context *known, const mil_parameter *parameter, const mil_type *type) {
    if (type->kind == MIL_TYPE_STATE)
        type = type->members[0];
    if (!mil_type_is_tensor(type) || type->dtype == MIL_STRING)
        return;
    if (parameter && parameter->variable && !known->shared[parameter->variable - 'T'])
        known->shared[parameter->variable - 'T'] = type->dtype;
    if (!known->data && mil_dtype_is_float(type->dtype))
        known->data = type->dtype;
}

// Where nothing suits, the literal keeps its own type, and the checker objects to that.
static mil_dtype choose_dtype(const context *known, const mil_parameter *parameter,
                              const mil_var *literal) {
    mil_dtype_set allowed = parameter ? parameter->dtypes : 0;
    mil_dtype shared =
        parameter && parameter->variable ? known->shared[parameter->variable - 'T'] : MIL_BOOL;
    // A parameter that takes fp16 is data, not a size or an axis.
    mil_dtype data = mil_dtype_set_has(allowed, MIL_FP16) ? known->data : MIL_BOOL;
    const mil_dtype by_preference[] = {shared,     data,      MIL_INT32, MIL_FP16, MIL_FP32,
                                       MIL_UINT32, MIL_INT64, MIL_INT8,  MIL_UINT8};
    for (size_t i = 0; i < MIL_COUNT(by_preference); i++) {
        mil_dtype dtype = by_preference[i];
        if (dtype && mil_dtype_set_has(allowed, dtype) &&
            (literal->kind == MIL_VAR_ANY_INT || mil_dtype_is_float(dtype)))
            return dtype;
    }
    return literal->type->dtype;
}

// An epsilon that vanishes is the classic way to a NaN.
static void refuse_underflow(mil_builder *b, const mil_var *literal, mil_dtype dtype) {
    double number = literal->elements[0];
    if (literal->type->rank || !mil_dtype_is_float(dtype) || number == 0 ||
        mil_round_float(mil_dtype_format(dtype), number) != 0)
        return;
    mil_buffer text = {.arena = b->arena};
    mil_put_decimal(&text, number, 15);
    mil_builder_stop(b, "%s becomes 0 as %s", mil_buffer_string(&text), mil_dtype_name(dtype));
}

static mil_var *settle(mil_builder *b, const context *known, const mil_parameter *parameter,
                       const mil_var *literal) {
    mil_dtype dtype = choose_dtype(known, parameter, literal);
    refuse_underflow(b, literal, dtype);
    bool wants_vector = parameter && parameter->min_rank == 1 && parameter->max_rank == 1;
    mil_dims dims = wants_vector && !literal->type->rank ? MIL_DIMS(1) : mil_var_dims(literal);
    return mil_builder_retype(b, literal, mil_builder_type(b, dtype, dims, false));
}

// Floats go before integers, so that 0 and 0.5 together are both floats.
void mil_builder_settle_literals(mil_builder *b, mil_given_argument *arguments, size_t count) {
    static const mil_var_kind order[] = {MIL_VAR_VARIABLE, MIL_VAR_CONSTANT, MIL_VAR_ANY_FLOAT,
                                         MIL_VAR_ANY_INT};
    context known = {0};
    for (const mil_var_kind *kind = order; kind < order + MIL_COUNT(order); kind++) {
        for (const mil_given_argument *it = arguments; it < arguments + count; it++) {
            for (mil_var **var = it->vars; var < it->vars + it->count; var++) {
                if ((*var)->kind != *kind)
                    continue;
                if (*kind == MIL_VAR_ANY_FLOAT || *kind == MIL_VAR_ANY_INT)
                    *var = settle(b, &known, it->parameter, *var);
                learn(&known, it->parameter, (*var)->type);
            }
        }
    }
}
