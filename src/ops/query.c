#include "ops/query.h"

const mil_argument *mil_op_argument(const mil_op *op, mil_parameter_name name) {
    for (uint32_t i = 0; op && i < op->argument_count; i++)
        if (op->arguments[i].name->parameter == name)
            return &op->arguments[i];
    return NULL;
}

const mil_operand *mil_op_operand(const mil_op *op, mil_parameter_name name) {
    const mil_argument *argument = mil_op_argument(op, name);
    return argument ? argument->operands : NULL;
}

static const mil_value *well_formed(const mil_value *value) {
    return value->form == MIL_VALUE_MALFORMED ? NULL : value;
}

const mil_value *mil_op_attribute(const mil_op *op, mil_parameter_name name) {
    for (uint32_t i = 0; op && i < op->attributes.count; i++)
        if (op->attributes.items[i].name->parameter == name)
            return well_formed(&op->attributes.items[i].value);
    return NULL;
}

const mil_type *mil_op_type(const mil_op *op, mil_parameter_name name) {
    const mil_operand *operand = mil_op_operand(op, name);
    if (operand)
        return mil_operand_type(operand);
    const mil_value *value = mil_op_attribute(op, name);
    return value ? value->type : NULL;
}

const mil_value *mil_op_constant(const mil_op *op, mil_parameter_name name) {
    const mil_operand *operand = mil_op_operand(op, name);
    return operand ? mil_operand_constant(operand) : mil_op_attribute(op, name);
}

const mil_op *mil_operand_producer(const mil_operand *operand) {
    return operand && operand->variable ? operand->variable->op : NULL;
}

const mil_value *mil_operand_constant(const mil_operand *operand) {
    if (operand && operand->value)
        return well_formed(operand->value);
    const mil_op *producer = mil_operand_producer(operand);
    if (mil_op_kind_of(producer) != MIL_OP_const)
        return NULL;
    return mil_op_attribute(producer, MIL_ARG_val);
}
