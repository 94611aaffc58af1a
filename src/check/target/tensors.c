// Limits on the shapes of run-time tensors and states. Constants have none.
#include "check/target/examples.h"
#include "check/target/rules.h"

static const mil_target_rule rule_rank = {
    {
        .id = "ane/rank",
        .severity = MIL_ERROR,
        .summary = "a tensor has more than five axes",
        .reason = "The ANE addresses batch, depth, channels, height and width, and no more.",
        .evidence = "Refused on h17 in " ANE_FORGE ". Constants of rank 6 compile in " COPY_ANE ".",
        .bad = RELU(FP16("2, 2, 2, 2, 2, 32")),
        .good = RELU(FP16("4, 2, 2, 2, 32")),
    },
    .fix = "merge axes that stay next to each other",
    .source_fix = "do the view and permute in two steps of at most five axes each, and leave out a "
                  "batch axis of 1",
};

static const mil_target_rule rule_zero_dim = {
    {
        .id = "ane/zero-dim",
        .severity = MIL_ERROR,
        .summary = "a tensor is empty",
        .reason = "An axis of length 0, as in a cache before its first token, is refused.",
        .evidence = ANE_GUIDE ", " ANE_STACK_M4 ", and the same author on an M5.",
        .bad = RELU(FP16("0, 32")),
        .good = RELU(ROW),
    },
    .fix = "remove the empty tensor, and the ops that use it",
    .source_fix = "skip the empty slice or cache in forward(), so that it is not traced",
};

static const mil_target_rule rule_extent = {
    {
        .id = "ane/extent",
        .severity = MIL_ERROR,
        .summary = "an axis is too long",
        .reason = "A tensor of rank 4 is [batch, channels, height, width]. The first two may reach "
                  "65536; the others 16384 up to h15, and 65536 from h16 on. At other ranks it is "
                  "not known which axis becomes the channels, so a long one draws a warning. A "
                  "tensor that is only reshaped or transposed is exempt, and bytes are no limit.",
        .evidence = "65536 channels pass and 65537 fail, and a width of 16384 passes and 16385 "
                    "fails, in " COPY_ANE ". Other chips in " ANE_FORGE ".",
        .bad = RELU(FP16("1, 1, 1, 32768")),
        .good = RELU(FP16("1, 1, 2, 16384")),
        .example_options = "target=h15",
    },
    .fix = "split the tensor along that axis",
    .source_fix = "split the tensor along that axis; for a vocabulary, split the last nn.Linear "
                  "into parts of at most 16384, each its own output",
};

const mil_rule *const mil_tensor_rules[] = {&rule_rank.rule, &rule_zero_dim.rule, &rule_extent.rule,
                                            NULL};

typedef enum { NO_FAULT, TOO_MANY_AXES, EMPTY_AXIS, LONG_AXIS } shape_fault;

typedef struct {
    shape_fault fault;
    mil_record record;
    uint32_t axis;
    mil_limit limit;
} judgement;

static judgement judge_axes(const mil_type *type, uint32_t first, uint32_t end, mil_limit limit) {
    uint32_t longest = first;
    for (uint32_t axis = first; axis < end; axis++)
        if (type->dims[axis] > type->dims[longest])
            longest = axis;
    mil_record record = mil_record_for_size(limit, type->dims[longest]);
    return (judgement){record.refuses ? LONG_AXIS : NO_FAULT, record, longest, limit};
}

static judgement judge_extents(const mil_type *type) {
    if (type->rank != 4)
        return judge_axes(type, 0, type->rank, MIL_LIMIT_WIDTH);
    judgement outer = judge_axes(type, 0, 2, MIL_LIMIT_CHANNELS);
    if (outer.axis == 0) // only the channels were measured
        outer.record.inferred = MIL_EVERY_CHIP;
    return outer.fault ? outer : judge_axes(type, 2, 4, MIL_LIMIT_WIDTH);
}

static bool is_only_rearranged(const mil_target *t, const mil_variable *variable) {
    return (!variable->op || mil_op_is_layout(variable->op)) &&
           !(t->uses[variable->index] & MIL_IS_COMPUTED_ON);
}

static judgement judge(const mil_target *t, const mil_variable *variable) {
    const mil_type *type = mil_port_tensor(variable->type);
    bool is_long = false;
    if (!type)
        return (judgement){0};
    if (type->rank > MIL_ANE_MAX_RANK && mil_type_has_rank(type))
        return (judgement){TOO_MANY_AXES, mil_record_of("rrrrR")};
    for (uint32_t axis = 0; axis < type->rank; axis++) {
        if (type->dims[axis] == 0)
            return (judgement){EMPTY_AXIS, mil_record_of("RrrRR"), axis};
        is_long |= type->dims[axis] > t->narrowest;
    }
    if (!is_long || !mil_type_has_rank(type) || is_only_rearranged(t, variable))
        return (judgement){0};
    return judge_extents(type);
}

// Only at rank 4 is it known which limit an axis meets.
static mil_record record_at_rank(judgement found, const mil_type *type) {
    if (found.fault == LONG_AXIS && type->rank != 4)
        found.record.refuses = 0;
    found.record.inferred &= found.record.refuses | found.record.accepts;
    return found.record;
}

static mil_match *match_long_axis(mil_target *t, const mil_variable *variable, judgement found) {
    static const char *const roles[] = {"batch", "channels", "height", "width"};
    const mil_type *type = mil_port_tensor(variable->type);
    long long length = type->dims[found.axis];
    long long limit = mil_limit_to_quote(t, found.record, found.limit);
    if (type->rank != 4) {
        mil_match *match = mil_match_rule(
            t, &rule_extent, record_at_rank(found, type),
            "axis %u of " MIL_NAME " is %lld long, and at rank %u the limit may be %lld",
            found.axis, variable->name->text, length, type->rank, limit);
        match->fix = "reshape to rank 4 with the long axis second, where 65536 fit, or split it";
        return match;
    }
    mil_match *match =
        mil_match_rule(t, &rule_extent, found.record,
                       "axis %u (%s) of " MIL_NAME " is %lld long, and the limit is %lld",
                       found.axis, roles[found.axis], variable->name->text, length, limit);
    if (found.limit == MIL_LIMIT_WIDTH)
        match->fix = "move the long axis to the channels, fold it into height × width, or split it";
    return match;
}

static mil_match *match_fault(mil_target *t, const mil_variable *variable, judgement found) {
    const char *name = variable->name->text;
    if (found.fault == TOO_MANY_AXES)
        return mil_match_rule(t, &rule_rank, found.record,
                              MIL_NAME " has rank %u, and the limit is %d", name,
                              mil_port_tensor(variable->type)->rank, MIL_ANE_MAX_RANK);
    if (found.fault == EMPTY_AXIS)
        return mil_match_rule(t, &rule_zero_dim, found.record,
                              "axis %u of " MIL_NAME " has length 0, and the least is 1",
                              found.axis, name);
    return match_long_axis(t, variable, found);
}

static judgement learn_shape(mil_target *t, const mil_variable *variable) {
    judgement found = judge(t, variable);
    if (found.fault) {
        t->facts[variable->index].shape_fault = (uint8_t)found.fault;
        t->facts[variable->index].shape_record =
            record_at_rank(found, mil_port_tensor(variable->type));
    }
    return found;
}

void mil_match_input_shape(mil_target *t, const mil_variable *input) {
    judgement found = learn_shape(t, input);
    if (found.fault)
        match_fault(t, input, found);
}

static bool has_operand_with_same_fault(const mil_target *t, const mil_op *op,
                                        const mil_facts *own) {
    for (mil_reads reads = {op}; mil_next_read(&reads);) {
        const mil_facts *other = &t->facts[reads.variable->index];
        if (other->shape_fault == own->shape_fault &&
            other->shape_record.refuses == own->shape_record.refuses &&
            other->shape_record.accepts == own->shape_record.accepts)
            return true;
    }
    return false;
}

// The results of one op are one mistake, so only the worst of them matches.
void mil_match_result_shapes(mil_target *t, const mil_op *op) {
    const mil_variable *worst = NULL;
    int worst_severity = -1;
    for (uint32_t i = 0; i < op->result_count; i++) {
        const mil_variable *result = &op->results[i];
        if (!learn_shape(t, result).fault)
            continue;
        int severity = (int)mil_record_severity(t->facts[result->index].shape_record, t->targets);
        if (severity > worst_severity) {
            worst = result;
            worst_severity = severity;
        }
    }
    if (!worst)
        return;
    mil_match *match = match_fault(t, worst, judge(t, worst));
    // One wide input must not flag the whole graph.
    match->is_repeat = has_operand_with_same_fault(t, op, &t->facts[worst->index]);
    if (match->is_repeat)
        match->severity = MIL_NOTE;
}

void mil_match_operand_shapes(mil_target *t, const mil_op *op) {
    for (mil_reads reads = {op}; mil_next_read(&reads);) {
        if (t->facts[reads.variable->index].shape_fault) {
            match_fault(t, reads.variable, judge(t, reads.variable))->is_repeat = true;
            return;
        }
    }
}
