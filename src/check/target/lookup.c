// The integer work at a model's entry, which Core ML does on the CPU before the ANE starts.
#include "check/target/operands.h"
#include "check/target/rules.h"

const mil_target_rule mil_rule_lookup = {
    {
        .id = "ane/lookup",
        .severity = MIL_NOTE,
        .summary = "the CPU looks up embeddings and casts integer inputs, which is normal",
        .reason = "Core ML keeps a `gather` from a constant table on the CPU, with the int32 ops "
                  "that prepare its indices or the position in a state. If the indices come only "
                  "from integer inputs, none of that has to wait for the ANE. The same goes for "
                  "the `cast` of an int32 input to fp16. A function gets one note for its lookups, "
                  "and one for such casts. On the direct route these ops are `ane/index-op` and "
                  "`ane/int32` errors.",
    },
    .constructs = {MIL_FORM_int32_indices, MIL_FORM_int16_gather, MIL_FORM_int32_data},
    .fix = "nothing need change; to have every op on the ANE, look the rows up in the app and pass "
           "the vectors in",
    .reporting = MIL_REPORT_COUNTED,
};

// 0 if the op is no lookup, or one that may run on the ANE.
static mil_construct form_of_lookup(const mil_op *op) {
    const mil_type *indices = mil_op_is_lookup(op) ? mil_op_type(op, MIL_ARG_indices) : NULL;
    if (!mil_type_is_tensor(indices))
        return 0;
    if (indices->dtype == MIL_INT32)
        return MIL_FORM_int32_indices;
    return indices->dtype == MIL_INT16 ? MIL_FORM_int16_gather : 0;
}

static bool prepares_indices(const mil_rule_context *c) {
    const mil_op *op = c->op;
    return op->result_count == 1 &&
           (c->uses[op->results[0].index] & (MIL_IS_LIVE | MIL_IS_DATA)) == MIL_IS_LIVE &&
           (c->operand_traits & MIL_IS_INT32 || mil_gives_trait(c, MIL_IS_INT32));
}

static bool casts_input(const mil_rule_context *c) {
    const mil_operand *x = mil_op_operand(c->op, MIL_ARG_x);
    return mil_op_kind_of(c->op) == MIL_OP_cast && mil_gives_fp16(c->op) && !c->owner &&
           mil_has_trait(c->traits, x, MIL_IS_INT32) && mil_has_trait(c->traits, x, MIL_IS_INPUT);
}

bool mil_is_routine_indexing(const mil_rule_context *c) {
    return !c->target.is_direct && !(c->operand_traits & MIL_FOLLOWS_FLOAT) &&
           (form_of_lookup(c->op) || prepares_indices(c) || casts_input(c));
}

void mil_find_lookup(mil_rule_context *c) {
    if (!mil_is_routine_indexing(c))
        return;
    mil_construct lookup = form_of_lookup(c->op);
    mil_obstacle obstacle = mil_obstacle_of(c, lookup ? lookup : MIL_FORM_int32_data);
    obstacle.is_complete = true;
    if (casts_input(c)) {
        obstacle.kind = MIL_OP_cast;
        obstacle.fix = "nothing need change; to have every op on the ANE, pass it as fp16";
        mil_yield_obstacle(c, obstacle,
                           "as is normal at a model's entry, the CPU casts " MIL_NAME " to fp16",
                           mil_op_operand(c->op, MIL_ARG_x)->variable->name->text);
        return;
    }
    obstacle.is_routine = !lookup || prepares_indices(c);
    if (obstacle.is_routine)
        mil_yield_obstacle(c, obstacle,
                           "the CPU works out the indices of an embedding lookup or a state, which "
                           "is normal at a model's entry");
    else
        mil_yield_obstacle(
            c, obstacle, "as is normal at a model's entry, this embedding lookup runs on the CPU");
}
