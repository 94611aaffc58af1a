// Ops that chips lack, wholly or in some forms.
#include "check/target/rules.h"
#include "evidence/advice.h"

const mil_target_rule mil_rule_op = {
    {
        .id = "ane/op",
        .severity = MIL_ERROR,
        .summary = "a chip lacks this op",
        .reason = "`milgate ops NAME` shows which chips take an op, and what can replace it. Core "
                  "ML also keeps a few ops off the ANE that the ANE compiler would take.",
        .evidence =
            "Sweeps of every op in github.com/0xCopy/ANE and github.com/sbryngelson/ANEForge. "
            "Other chips are mostly inferred, from the compiler's tables in "
            "github.com/sbryngelson/ane-guide. `milgate ops NAME` lists an op's records.",
    },
    .fix = "do this step on the host, or choose a later chip with --target",
};

const mil_target_rule mil_rule_data_dependent_shape = {
    {
        .id = "ane/data-dependent-shape",
        .severity = MIL_WARNING,
        .summary = "the size of a tensor comes from values",
        .reason = "Core ML compiles for the ANE only what has a size once the inputs have theirs. "
                  "The op that makes such a tensor gets the finding, and every op that the "
                  "unknown size reaches stays off the ANE too.",
    },
    .constructs = {MIL_FORM_data_dependent_shape},
    .fix = "keep the largest size, and mask what is not wanted",
    .source_fix = "keep the full size and multiply by a mask, in place of x[:n] or x[mask]",
    .coreml_reason = "Data-dependent shapes were disabled",
};

const mil_target_rule mil_rule_index_op = {
    {
        .id = "ane/index-op",
        .severity = MIL_ERROR,
        .summary = "the ANE cannot gather by int32 indices, or produce them",
        .reason =
            "The `gather` family is refused with int32 indices, even constant ones, and so "
            "are `reduce_argmax` and `reduce_argmin` with an int32 result. Core ML takes `gather` "
            "with uint16 and not with int16, and the other two with int16. Any other index "
            "type gets a warning. A `matmul` with a one-hot matrix picks rows just as well.",
    },
    .constructs = {MIL_FORM_int32_indices, MIL_FORM_uint16_gather, MIL_FORM_int16_gather,
                   MIL_FORM_int16_indices, MIL_FORM_other_indices},
};

const mil_target_rule mil_rule_dynamic_slice = {
    {
        .id = "ane/dynamic-slice",
        .severity = MIL_ERROR,
        .summary = "the bounds of a slice must be constant",
        .reason = "The compiler lays out every tensor beforehand, so `begin`, `end`, `size` and "
                  "`stride` cannot be computed or passed in. Select with a mask instead.",
    },
    .constructs = {MIL_FORM_dynamic_slice},
    .fix = "use constant bounds, or pass in a mask and multiply by it",
    .is_direct_only = true,
};

const mil_target_rule mil_rule_resample_padding = {
    {
        .id = "ane/resample-padding",
        .severity = MIL_ERROR,
        .summary = "`resample` cannot pad symmetrically",
        .reason = "The modes \"constant\", \"border\" and \"reflection\" compile.",
    },
    .constructs = {MIL_FORM_symmetric_resample},
    .fix = "use \"constant\", \"border\" or \"reflection\"",
    .source_fix = "give grid_sample the padding_mode \"zeros\" or \"border\"",
};

const mil_target_rule mil_rule_newer_chip = {
    {
        .id = "ane/newer-chip",
        .severity = MIL_NOTE,
        .summary = "the target borrows the records of an earlier chip",
        .reason =
            "Little is recorded for the newest chips. Where one has no record, it is "
            "checked as the chip that it is said to be like, and the answer is marked as inferred.",
        .evidence = "github.com/sbryngelson/ane-guide.",
    },
};

static mil_obstacle advised(const mil_rule_context *c, mil_construct construct) {
    mil_obstacle obstacle = mil_obstacle_of(c, construct);
    obstacle.kind = mil_op_kind_of(c->op);
    obstacle.fix = mil_advice[obstacle.kind].replacement;
    obstacle.source_fix = mil_advice[obstacle.kind].source_fix;
    return obstacle;
}

// The bans read a scatter's own record. For their other ops, they know better than our record of
// the op, but not than the user's.
static bool is_left_to_ban(const mil_rule_context *c, const mil_record *record) {
    mil_op_kind kind = mil_op_kind_of(c->op);
    bool is_scatter =
        kind == MIL_OP_scatter || kind == MIL_OP_scatter_nd || kind == MIL_OP_scatter_along_axis;
    return is_scatter || (mil_op_has_ban(kind) &&
                          !(record->overridden & ~record->accepts & mil_target_chips(&c->target)));
}

void mil_find_unsupported_op(mil_rule_context *c) {
    if (!mil_is_contested(&c->target, mil_op_kind_of(c->op)))
        return;
    mil_obstacle obstacle = advised(c, mil_op_kind_of(c->op));
    if (is_left_to_ban(c, &obstacle.record))
        return;
    const char *name = c->op->name->text;
    bool is_everywhere = obstacle.record.refuses == mil_target_scope(&c->target);
    if (is_everywhere && !c->target.is_direct) {
        obstacle.is_complete = true;
        obstacle.coreml_reason = mil_advice[obstacle.kind].coreml_reason;
        mil_yield_obstacle(c, obstacle, "under Core ML, `%s` cannot run on the ANE", name);
    } else if (obstacle.record.refuses) {
        mil_yield_obstacle(c, obstacle, "%s no `%s`",
                           is_everywhere ? "the ANE has" : "some chips have", name);
    } else {
        mil_yield_obstacle(c, obstacle, "`%s` may not work on the ANE", name);
    }
}

void mil_find_data_dependent_shape(mil_rule_context *c) {
    bool follows = c->operand_traits & MIL_IS_UNSIZED;
    if ((!follows && !mil_gives_trait(c, MIL_IS_UNSIZED)) || !c->has_fixed_inputs || !c->is_sound ||
        c->owner || !mil_is_contested(&c->target, MIL_FORM_data_dependent_shape))
        return;
    mil_obstacle obstacle = mil_obstacle_of_type(c, MIL_FORM_data_dependent_shape);
    obstacle.is_routine = follows;
    for (mil_reads reads = {c->op}; !obstacle.because_of && mil_next_read(&reads);)
        if (c->traits[reads.variable->index] & MIL_IS_UNSIZED)
            obstacle.because_of = reads.variable;
    mil_yield_obstacle(c, obstacle, "the size of what this " MIL_NAME " %s depends on values",
                       c->op->name->text, follows ? "reads" : "gives");
}

static mil_construct form_of_indices(mil_op_kind kind, mil_dtype dtype) {
    if (dtype == MIL_INT32)
        return MIL_FORM_int32_indices;
    if (dtype == MIL_INT16)
        return kind == MIL_OP_gather ? MIL_FORM_int16_gather : MIL_FORM_int16_indices;
    return kind == MIL_OP_gather && dtype == MIL_UINT16 ? MIL_FORM_uint16_gather
                                                        : MIL_FORM_other_indices;
}

void mil_find_index_op(mil_rule_context *c) {
    const mil_op *op = c->op;
    mil_op_kind kind = mil_op_kind_of(op);
    bool gives = kind == MIL_OP_reduce_argmax || kind == MIL_OP_reduce_argmin;
    const mil_type *indices = gives ? mil_tensor_result(op) : mil_op_type(op, MIL_ARG_indices);
    if (!mil_type_is_tensor(indices) || mil_is_routine_indexing(c))
        return;
    mil_obstacle obstacle = advised(c, form_of_indices(kind, indices->dtype));
    if (indices->dtype == MIL_INT32)
        obstacle.coreml_reason = "Unsupported tensor data type: int32";
    else if (kind == MIL_OP_gather && indices->dtype == MIL_INT16)
        obstacle.coreml_reason = "Unsupported gather index type";

    // Picking from integers that were computed, such as a shape, is part of that computation.
    const mil_operand *x = mil_op_operand(op, MIL_ARG_x);
    if (mil_has_trait(c->traits, x, MIL_IS_INT32))
        obstacle.because_of = x->variable;
    mil_yield_obstacle(c, obstacle, "`%s` %s %s indices", op->name->text, gives ? "gives" : "takes",
                       mil_dtype_name(indices->dtype));
}

void mil_find_dynamic_slice(mil_rule_context *c) {
    static const mil_parameter_name bounds[] = {MIL_ARG_begin, MIL_ARG_end, MIL_ARG_size,
                                                MIL_ARG_stride};
    for (size_t i = 0; i < MIL_COUNT(bounds); i++) {
        const mil_operand *bound = mil_op_operand(c->op, bounds[i]);
        if (mil_operand_is_run_time(bound)) {
            mil_yield_obstacle(
                c,
                (mil_obstacle){.record = mil_record_of(&c->target, MIL_FORM_dynamic_slice),
                               .because_of = bound->variable},
                "the `%s` of this `%s` is not a constant", mil_parameter_text(bounds[i]),
                c->op->name->text);
            return;
        }
    }
}

void mil_find_resample_padding(mil_rule_context *c) {
    mil_text mode;
    if (mil_value_string(mil_op_constant(c->op, MIL_ARG_padding_mode), &mode) &&
        mil_text_is(mode, "symmetric"))
        mil_yield_obstacle(c, mil_obstacle_of(c, MIL_FORM_symmetric_resample),
                           "`resample` has the padding mode \"symmetric\"");
}

void mil_find_newer_chip(mil_rule_context *c) {
    for (mil_chip_set rest = c->target.chips & MIL_BORROWING_CHIPS; rest; rest &= rest - 1) {
        mil_chip chip = mil_first_chip(rest);
        mil_yield_remark(
            c, (mil_obstacle){0}, "where nothing is recorded for %s/%s, it is checked as %s/%s",
            mil_chips[chip].name, mil_target_label(c->arena, &c->target, chip),
            mil_chips[mil_chips[chip].like].name, mil_chips[mil_chips[chip].like].label);
    }
}
