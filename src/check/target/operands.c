// Questions that several rules ask of an op.
#include "base/limits.h"
#include "check/target/target.h"

static const mil_type *ranked(const mil_type *type) {
    return mil_type_is_tensor(type) && mil_type_has_rank(type) ? type : NULL;
}

const mil_type *mil_tensor_argument(const mil_op *op, mil_parameter_name name) {
    return ranked(mil_op_type(op, name));
}

const mil_type *mil_tensor_result(const mil_op *op) {
    return op->result_count ? ranked(op->results[0].type) : NULL;
}

bool mil_is_all_ones(const mil_op *op, mil_parameter_name name) {
    int64_t numbers[MIL_MAX_RANK];
    size_t count;
    if (!mil_op_operand(op, name))
        return true;
    if (!mil_value_ints(mil_op_constant(op, name), numbers, MIL_COUNT(numbers), &count))
        return false;
    while (count && numbers[count - 1] == 1)
        count--;
    return !count;
}

const mil_op *mil_producer_of_kind(const mil_op *op, mil_parameter_name name, mil_op_kind kind) {
    const mil_op *producer = mil_operand_producer(mil_op_operand(op, name));
    return mil_op_kind_of(producer) == kind ? producer : NULL;
}

int64_t mil_limit_to_quote(const mil_target *t, mil_record record, mil_limit limit) {
    mil_chip_set named = record.refuses & t->targets;
    if (named)
        return mil_lowest_limit(named, limit);
    // With no target, the size is past even the most generous of them.
    int64_t highest = 0;
    for (mil_chip chip = 0; chip < MIL_CHIP_COUNT; chip++)
        if (mil_chip_in(record.refuses, chip) && mil_chips[chip].limits[limit].most > highest)
            highest = mil_chips[chip].limits[limit].most;
    return highest;
}
