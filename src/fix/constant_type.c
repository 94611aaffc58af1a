#include "fix/constant_type.h"

#include <math.h>

#include "ast/printer.h"
#include "fix/literal_type.h"
#include "ops/query.h"

enum { LONGEST_LITERAL = 4096 }; // bytes; each op that shares a constant may have a finding

// NULL unless the operand is numbers, written out.
static const mil_value *literal_of(const mil_operand *operand) {
    const mil_value *value = mil_operand_constant(operand);
    return value && value->form == MIL_VALUE_INLINE && value->literal_length <= LONGEST_LITERAL &&
                   mil_type_is_tensor(value->type) && value->type->dtype != MIL_STRING &&
                   value->type->dtype != MIL_BOOL
               ? value
               : NULL;
}

static const mil_operand *operand_at(const mil_op *op, mil_span span) {
    for (const mil_argument *it = op->arguments; it != mil_end_of_arguments(op); it++)
        if (it->operand_count == 1 && it->operands->span.start == span.start)
            return it->operands;
    return NULL;
}

// Of two operands that disagree, the finding is at the second, but the constant is at fault.
static const mil_operand *faulty_constant(const mil_op *op, mil_span span) {
    const mil_operand *operand = operand_at(op, span);
    if (!operand || literal_of(operand))
        return operand;
    const mil_operand *first =
        operand == mil_op_operand(op, MIL_ARG_y)   ? mil_op_operand(op, MIL_ARG_x)
        : operand == mil_op_operand(op, MIL_ARG_b) ? mil_op_operand(op, MIL_ARG_a)
                                                   : NULL;
    return first && literal_of(first) ? first : NULL;
}

// Where a huge number is there to mask, and any other that is large enough does as well.
static bool may_mask(const mil_op *op) {
    mil_op_kind kind = mil_op_kind_of(op);
    return kind == MIL_OP_add || kind == MIL_OP_sub || kind == MIL_OP_mul || kind == MIL_OP_select;
}

static bool overflows(mil_dtype dtype, mil_text element) {
    return dtype == MIL_FP16 && isinf(mil_element_float(element, dtype));
}

// False if an element is lost.
static bool edit_elements(const mil_program *program, const mil_op *op, const mil_value *value,
                          mil_dtype dtype, mil_diagnostic *finding) {
    mil_cursor cursor = mil_value_cursor(value);
    for (mil_text element; mil_cursor_element(&cursor, &element);) {
        if (mil_holds_element(dtype, element))
            continue;
        if (!overflows(dtype, element) || !may_mask(op))
            return false;
        uint32_t start = (uint32_t)(element.data - program->source.text);
        const char *mask = mil_element_float(element, dtype) < 0 ? "-10000" : "10000";
        mil_fix(finding, MIL_FIX_UNSAFE, (mil_span){start, start + (uint32_t)element.length}, "%s",
                mask);
        if (!finding->assumption)
            mil_assume(finding, "`%s`, which fp16 cannot hold, only masks, and %s will do",
                       mil_excerpt(finding->list->arena, element), mask);
    }
    return true;
}

void mil_retype_constant(const mil_program *program, const mil_op *op, mil_diagnostic *finding) {
    const mil_operand *operand = faulty_constant(op, finding->span);
    if (!operand)
        return;
    const mil_value *value = literal_of(operand);
    mil_dtype_set wanted = mil_dtypes_for(op, operand->span, false);
    mil_type type = *value->type;
    if (!wanted || wanted & (wanted - 1) || mil_dtype_set_has(wanted, type.dtype))
        return;
    type.dtype = (mil_dtype)__builtin_ctz(wanted);
    mil_arena *arena = finding->list->arena;
    const char *spelling = mil_type_string(arena, &type, program->minor_version);
    if (operand->variable)
        mil_fix(finding, MIL_FIX_UNSAFE, operand->variable->type_span, "%s", spelling);
    mil_span old = {value->span.start, (uint32_t)(value->literal - program->source.text)};
    mil_fix(finding, MIL_FIX_UNSAFE, old, "%s(", spelling);
    if (!edit_elements(program, op, value, type.dtype, finding))
        finding->edits.count = 0;
    else if (!finding->assumption)
        mil_assume(finding, "the constant is meant to be %s, not %s", mil_dtype_name(type.dtype),
                   mil_dtype_name(value->type->dtype));
    if (!finding->edits.count)
        finding->assumption = NULL;
}
