// Limits on the shapes of run-time tensors and states. Constants have none.
#include "check/target/tensors.h"

#include "check/target/rules.h"

const mil_target_rule mil_rule_rank = {
    {
        .id = "ane/rank",
        .severity = MIL_ERROR,
        .summary = "a tensor has too many axes",
        .reason = "The ANE addresses batch, depth, channels, height and width, and no more. "
                  "Constants are exempt.",
    },
    .constructs = {MIL_LIMIT_rank},
    .fix = "merge axes that stay next to each other",
    .source_fix =
        "do the view and permute in two steps of fewer axes each, and leave out a batch axis of 1",
};

const mil_target_rule mil_rule_zero_dim = {
    {
        .id = "ane/zero-dim",
        .severity = MIL_ERROR,
        .summary = "a tensor is empty",
        .reason = "An axis of length 0, as in a cache before its first token, is refused.",
    },
    .constructs = {MIL_FORM_empty_tensor},
    .fix = "remove the empty tensor, and the ops that use it",
    .source_fix = "skip the empty slice or cache in forward(), so that it is not traced",
};

const mil_target_rule mil_rule_extent = {
    {
        .id = "ane/extent",
        .severity = MIL_ERROR,
        .summary = "an axis is too long",
        .reason = "A tensor of rank 4 is [batch, channels, height, width], and each has its limit. "
                  "A 1-D convolution has batch, channels and width. The last axis of a `matmul` or "
                  "`linear` has records of its own. For any other axis it is not known whether it "
                  "becomes the channels, so a long one gets a warning. A tensor that is only "
                  "reshaped or transposed is exempt: that is measured for `transpose`, and assumed "
                  "for `reshape`. Bytes are no limit.",
    },
    .constructs = {MIL_LIMIT_batch, MIL_LIMIT_channels, MIL_LIMIT_height, MIL_LIMIT_width,
                   MIL_LIMIT_matmul_columns, MIL_LIMIT_linear_outputs, MIL_LIMIT_axis},
    .fix = "split the tensor along that axis",
    .source_fix = "split the tensor along that axis; for a vocabulary, split the last nn.Linear "
                  "into parts, each its own output",
};

// An op's further results are compared with only so many operands, to keep the time linear.
enum { MOST_OPERANDS_COMPARED = 16 };

// The limits of the axes at rank 4.
static const mil_construct roles[] = {MIL_LIMIT_batch, MIL_LIMIT_channels, MIL_LIMIT_height,
                                      MIL_LIMIT_width};

static const mil_construct roles_in_1d[] = {MIL_LIMIT_batch, MIL_LIMIT_channels, MIL_LIMIT_width};

// What to ask the evidence about a tensor; nothing if the construct is 0.
typedef struct {
    mil_construct construct;
    uint32_t axis;
    int64_t size;
} suspicion;

typedef suspicion inspector(const mil_rule_context *c, const mil_variable *variable);

static mil_record record_of(const mil_rule_context *c, suspicion found) {
    return mil_record_at(&c->target, found.construct, found.size);
}

static const mil_variable *operand_with_same_fault(const mil_rule_context *c, inspector *inspect,
                                                   const mil_record *record) {
    size_t left = c->tensor == c->op->results ? SIZE_MAX : MOST_OPERANDS_COMPARED;
    for (mil_reads reads = {c->op}; left-- && mil_next_read(&reads);) {
        if (!(c->traits[reads.variable->index] & MIL_IS_RUN_TIME))
            continue;
        suspicion found = inspect(c, reads.variable);
        if (!found.construct)
            continue;
        if (record_of(c, found).accepts == record->accepts)
            return reads.variable;
    }
    return NULL;
}

static mil_obstacle shape_obstacle(const mil_rule_context *c, inspector *inspect, suspicion found) {
    mil_obstacle obstacle = {.aspect = MIL_ASPECT_SHAPE, .record = record_of(c, found)};
    if (c->op)
        obstacle.because_of = operand_with_same_fault(c, inspect, &obstacle.record);
    return obstacle;
}

static suspicion inspect_rank(const mil_rule_context *c, const mil_variable *variable) {
    const mil_type *type = mil_port_tensor(variable->type);
    if (type && mil_may_exceed(c, MIL_LIMIT_rank, type->rank) && mil_type_has_rank(type))
        return (suspicion){MIL_LIMIT_rank, .size = type->rank};
    return (suspicion){0};
}

void mil_find_rank(mil_rule_context *c) {
    suspicion found = inspect_rank(c, c->tensor);
    if (!found.construct)
        return;
    mil_obstacle obstacle = shape_obstacle(c, inspect_rank, found);
    obstacle.magnitude = (mil_magnitude){"rank", (double)found.size};
    mil_yield_obstacle(c, obstacle, MIL_NAME " has rank %lld, and the limit is %lld",
                       c->tensor->name->text, (long long)found.size, mil_limit_of(c, &obstacle));
}

static suspicion inspect_emptiness(const mil_rule_context *c, const mil_variable *variable) {
    (void)c;
    const mil_type *type = mil_port_tensor(variable->type);
    for (uint32_t axis = 0; type && axis < type->rank; axis++)
        if (type->dims[axis] == 0)
            return (suspicion){MIL_FORM_empty_tensor, axis};
    return (suspicion){0};
}

void mil_find_zero_dim(mil_rule_context *c) {
    suspicion found = inspect_emptiness(c, c->tensor);
    if (found.construct)
        mil_yield_obstacle(c, shape_obstacle(c, inspect_emptiness, found),
                           "axis %u of " MIL_NAME " has length 0, and the least is 1", found.axis,
                           c->tensor->name->text);
}

int64_t mil_safe_extent(const mil_target *target) {
    int64_t least = INT64_MAX;
    for (const mil_construct *limit = mil_rule_extent.constructs; *limit; limit++)
        if (mil_safe_size(target, *limit) < least)
            least = mil_safe_size(target, *limit);
    return least;
}

static bool has_long_axis(const mil_rule_context *c, const mil_type *type) {
    for (uint32_t axis = 0; type && axis < type->rank; axis++)
        if (type->dims[axis] > c->safe_extent)
            return mil_type_has_rank(type);
    return false;
}

static bool is_only_rearranged(const mil_rule_context *c, const mil_variable *variable) {
    return (!variable->op || mil_op_is_layout(variable->op)) &&
           !(c->uses[variable->index] & MIL_IS_COMPUTED_ON);
}

static mil_construct limit_on(const mil_variable *variable, bool is_convolved, uint32_t rank,
                              uint32_t axis) {
    mil_op_kind kind = mil_op_kind_of(variable->op);
    if (rank == MIL_COUNT(roles))
        return roles[axis];
    if (rank == MIL_COUNT(roles_in_1d) &&
        (kind == MIL_OP_conv || kind == MIL_OP_conv_transpose || is_convolved))
        return roles_in_1d[axis];
    if (axis + 1 == rank && kind == MIL_OP_linear)
        return MIL_LIMIT_linear_outputs;
    if (axis + 1 == rank && rank > 1 && mil_multiplies_variables(variable->op))
        return MIL_LIMIT_matmul_columns;
    return MIL_LIMIT_axis;
}

// The axis that is most severe, and of those the longest.
static suspicion worst_axis(const mil_target *target, const mil_variable *variable,
                            bool is_convolved) {
    const mil_type *type = mil_port_tensor(variable->type);
    suspicion worst = {0};
    mil_severity worst_severity = MIL_NOTE;
    for (uint32_t axis = 0; axis < type->rank; axis++) {
        mil_construct limit = limit_on(variable, is_convolved, type->rank, axis);
        suspicion found = {limit, axis, type->dims[axis]};
        if (found.size <= mil_safe_size(target, limit))
            continue;
        mil_record record = mil_record_at(target, limit, found.size);
        mil_severity severity = mil_record_severity(target, &record);
        if (severity > worst_severity || (severity == worst_severity && found.size > worst.size)) {
            worst = found;
            worst_severity = severity;
        }
    }
    return worst;
}

bool mil_find_long_axis(const mil_target *target, const mil_variable *variable, bool is_convolved,
                        uint32_t *axis) {
    suspicion found = worst_axis(target, variable, is_convolved);
    *axis = found.axis;
    return found.construct;
}

static suspicion inspect_extents(const mil_rule_context *c, const mil_variable *variable) {
    if (!has_long_axis(c, mil_port_tensor(variable->type)) || is_only_rearranged(c, variable))
        return (suspicion){0};
    return worst_axis(&c->target, variable, c->uses[variable->index] & MIL_IS_CONVOLVED);
}

// NULL where no reshape would fit, and the rule's own fix is the only one.
static const char *fix_for(const mil_rule_context *c, suspicion found, uint32_t rank) {
    bool fits_channels = !mil_may_exceed(c, MIL_LIMIT_channels, found.size);
    bool is_spatial = found.construct == MIL_LIMIT_height || found.construct == MIL_LIMIT_width;
    if (is_spatial && rank == MIL_COUNT(roles))
        return fits_channels
                   ? "move the long axis to the channels, fold it into height × width, or split it"
                   : "fold the long axis into height × width, or split it";
    if (is_spatial || !fits_channels)
        return NULL;
    return mil_arena_printf(
        c->arena, "reshape to rank 4 with the long axis second, where %lld fit, or split it",
        (long long)mil_safe_size(&c->target, MIL_LIMIT_channels));
}

static bool is_role(mil_construct limit) {
    for (size_t i = 0; i < MIL_COUNT(roles); i++)
        if (roles[i] == limit)
            return true;
    return false;
}

void mil_find_extent(mil_rule_context *c) {
    suspicion found = inspect_extents(c, c->tensor);
    if (!found.construct)
        return;
    const char *name = c->tensor->name->text;
    uint32_t rank = mil_port_tensor(c->tensor->type)->rank;
    long long length = found.size;
    mil_obstacle obstacle = shape_obstacle(c, inspect_extents, found);
    long long limit = mil_limit_of(c, &obstacle);
    obstacle.fix = fix_for(c, found, rank);
    if (found.construct == MIL_LIMIT_width && rank < MIL_COUNT(roles))
        obstacle.source_fix = mil_arena_printf(
            c->arena,
            "convert for a shorter input, so that this axis is at most %lld long, and run "
            "it piece by piece",
            limit);
    else
        obstacle.source_fix = mil_arena_printf(c->arena, "%s and at most %lld long",
                                               c->rule->source_fix, (long long)c->safe_extent);
    if (is_role(found.construct)) {
        const char *role = mil_construct_name(found.construct);
        obstacle.magnitude = (mil_magnitude){role, (double)length};
        mil_yield_obstacle(c, obstacle,
                           "axis %u (%s) of " MIL_NAME " is %lld long, and the limit is %lld",
                           found.axis, role, name, length, limit);
        return;
    }
    obstacle.magnitude = (mil_magnitude){"length", (double)length};
    mil_yield_obstacle(
        c, obstacle, "axis %u of " MIL_NAME " is %lld long, and at rank %u the limit %s %lld",
        found.axis, name, length, rank, obstacle.record.refuses ? "is" : "may be", limit);
}
