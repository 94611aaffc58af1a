#include "check/target/traits.h"

#include "check/target/flow.h"
#include "check/target/operands.h"

static uint8_t traits_of(const mil_variable *variable) {
    const mil_type *type = variable->type;
    if (!mil_type_is_tensor(type))
        return MIL_IS_RUN_TIME;
    return MIL_IS_RUN_TIME | (type->dtype == MIL_INT32 ? MIL_IS_INT32 : 0) |
           (type->dtype == MIL_FP32 ? MIL_IS_FP32 : 0) |
           (mil_dtype_is_float(type->dtype) ? MIL_FOLLOWS_FLOAT : 0) |
           (mil_has_unknown_size(variable) ? MIL_IS_UNSIZED : 0);
}

void mil_learn_input(uint8_t *traits, const mil_variable *input) {
    traits[input->index] = traits_of(input) | MIL_IS_INPUT;
}

static bool gives_cast_weight(const uint8_t *traits, const mil_op *op) {
    mil_op_kind kind = mil_op_kind_of(op);
    if (kind == MIL_OP_mul || kind == MIL_OP_sub)
        return mil_has_trait(traits, mil_op_operand(op, MIL_ARG_x), MIL_IS_CAST_WEIGHT);
    const mil_type *x = kind == MIL_OP_cast ? mil_tensor_argument(op, MIL_ARG_x) : NULL;
    return x && mil_dtype_is_integer(x->dtype) &&
           mil_operand_is_constant(mil_op_operand(op, MIL_ARG_x));
}

bool mil_may_be_image(const mil_type *type) {
    if (!type || type->dtype != MIL_FP32 || type->rank < 3 || type->rank > 4)
        return false;
    int64_t channels = type->dims[type->rank - 3];
    return channels == 1 || channels == 3;
}

// The converter writes a `mul` for the scale, then an `add` for the bias, each only if it is given.
static bool scales_image(const uint8_t *traits, const mil_op *op) {
    mil_op_kind kind = mil_op_kind_of(op);
    if (kind != MIL_OP_mul && kind != MIL_OP_add)
        return false;
    const mil_operand *x = mil_op_operand(op, MIL_ARG_x);
    bool is_scaled = kind == MIL_OP_add && mil_has_trait(traits, x, MIL_IS_SCALED_IMAGE) &&
                     mil_op_kind_of(mil_operand_producer(x)) == MIL_OP_mul;
    return (is_scaled || mil_has_trait(traits, x, MIL_IS_INPUT)) &&
           mil_may_be_image(mil_tensor_argument(op, MIL_ARG_x)) &&
           mil_operand_is_constant(mil_op_operand(op, MIL_ARG_y));
}

uint8_t mil_learn_results(uint8_t *traits, const mil_op *op) {
    uint8_t of_operands = 0;
    for (mil_reads reads = {op}; mil_next_read(&reads);)
        of_operands |= traits[reads.variable->index];
    uint8_t origin = of_operands & MIL_FOLLOWS_FLOAT;
    if (gives_cast_weight(traits, op))
        origin |= MIL_IS_CAST_WEIGHT;
    if (mil_op_kind_of(op) == MIL_OP_identity)
        origin |= of_operands & MIL_IS_INPUT;
    if (of_operands & MIL_IS_FP32 && scales_image(traits, op))
        origin |= MIL_IS_SCALED_IMAGE;
    for (uint32_t i = 0; i < op->result_count; i++)
        traits[op->results[i].index] = traits_of(&op->results[i]) | origin;
    return of_operands;
}
