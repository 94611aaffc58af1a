#include "fix/literal_type.h"

#include <math.h>

#include "ops/call.h"
#include "ops/query.h"

enum { MOST_ARGUMENTS = 64 }; // more than any op takes

static const mil_dtype_set floats = 1u << MIL_FP16 | 1u << MIL_FP32;

static mil_dtype_set set_of(const mil_type *type) {
    return mil_type_is_tensor(type) ? 1u << type->dtype : 0;
}

static const mil_parameter *parameter_at(const mil_call *call, mil_span span) {
    for (uint32_t i = 0; i < call->definition->parameter_count; i++) {
        const mil_bound_argument *binding = &call->bindings[i];
        if (binding->count && binding->operands[0].span.start <= span.start &&
            span.end <= binding->operands[binding->count - 1].span.end)
            return &call->definition->parameters[i];
    }
    return NULL;
}

// The element type of an argument that must have the same; or none.
static mil_dtype_set shared_with(const mil_call *call, const mil_parameter *parameter) {
    for (uint32_t i = 0; parameter->variable && i < call->definition->parameter_count; i++)
        if (&call->definition->parameters[i] != parameter &&
            call->definition->parameters[i].variable == parameter->variable &&
            set_of(call->bindings[i].type))
            return set_of(call->bindings[i].type);
    return 0;
}

static mil_dtype_set candidates(const mil_call *call, const mil_parameter *parameter,
                                bool has_fraction) {
    const mil_op *op = call->op;
    mil_dtype_set allowed = parameter->dtypes, shared = shared_with(call, parameter);
    mil_dtype_set result = op->result_count ? set_of(op->results[0].type) : 0;
    if (shared || mil_op_kind_of(op) == MIL_OP_const)
        return allowed & (shared ? shared : result);
    // A number that is data follows the data, except in a cast, which changes its type.
    if (allowed & 1u << MIL_FP16) {
        mil_dtype_set first = allowed & set_of(call->bindings[0].type);
        if (mil_op_kind_of(op) == MIL_OP_cast)
            return allowed;
        return allowed & result ? result : first ? first : allowed;
    }
    if (has_fraction)
        return allowed & floats;
    return allowed & 1u << MIL_INT32 ? 1u << MIL_INT32 : allowed;
}

mil_dtype_set mil_dtypes_for(const mil_op *op, mil_span literal, bool has_fraction) {
    mil_call call = {0};
    // Binding reads every argument and attribute, and each may have a finding.
    if (!op || op->argument_count + op->attributes.count > MOST_ARGUMENTS ||
        !mil_call_bind(&call, op))
        return 0;
    const mil_parameter *parameter = parameter_at(&call, literal);
    mil_dtype_set set = parameter ? candidates(&call, parameter, has_fraction) : 0;
    return set & (has_fraction ? floats : ~(1u << MIL_BOOL | 1u << MIL_STRING));
}

bool mil_holds_element(mil_dtype dtype, mil_text element) {
    mil_integer integer;
    if (!mil_dtype_is_float(dtype))
        return mil_parse_integer(element, &integer) && mil_dtype_holds(dtype, integer);
    double exact = mil_parse_float(element), rounded = mil_element_float(element, dtype);
    return !isinf(exact) == !isinf(rounded) && (exact == 0) == (rounded == 0);
}

mil_text mil_first_misfit(mil_dtype dtype, mil_text literal) {
    mil_cursor cursor = {literal.data, literal.data + literal.length};
    for (mil_text element; mil_cursor_element(&cursor, &element);)
        if (!mil_holds_element(dtype, element))
            return element;
    return mil_text_of("");
}
