#include "check/target/hazard_patterns.h"
#include "check/target/operands.h"
#include "check/target/provenance.h"

static bool vanishes(const mil_op *guard, const mil_operand *epsilon, mil_lost_epsilon *lost) {
    *lost = (mil_lost_epsilon){guard, epsilon};
    return mil_source_scalar(epsilon, &lost->written) && lost->written >= 0 &&
           mil_in_fp16(lost->written) == 0;
}

// A floor of 0 has uses of its own, but a 0 that is added is what a converter left of an epsilon.
static bool is_lost_guard(const mil_op *op, mil_lost_epsilon *lost) {
    const mil_operand *constant;
    switch (mil_op_kind_of(op)) {
    case MIL_OP_add: return mil_beside_constant(op, &constant) && vanishes(op, constant, lost);
    case MIL_OP_maximum:
        return mil_beside_constant(op, &constant) && vanishes(op, constant, lost) &&
               lost->written != 0;
    case MIL_OP_clip:
        return vanishes(op, mil_op_operand(op, MIL_ARG_alpha), lost) && lost->written != 0;
    default: return false;
    }
}

static bool has_lost_guard(const mil_operand *operand, mil_lost_epsilon *lost) {
    const mil_op *guard = mil_source_op(operand);
    return is_lost_guard(guard, lost) &&
           (mil_is_fp16(mil_operand_type(operand)) || mil_gives_fp16(guard));
}

// An `epsilon` in fp32 may be applied in fp32, and converters give one to every such op.
static bool has_lost_parameter(const mil_op *op, mil_lost_epsilon *lost) {
    const mil_operand *epsilon = mil_op_operand(op, MIL_ARG_epsilon);
    return vanishes(op, epsilon, lost) && mil_is_fp16(mil_operand_type(epsilon));
}

static bool match_singularity(const mil_op *op, const mil_operand *operand,
                              mil_lost_epsilon *lost) {
    double own;
    if (mil_source_scalar(mil_op_operand(op, MIL_ARG_epsilon), &own) && mil_in_fp16(own) != 0)
        return false;
    const mil_op *source = mil_source_op(operand);
    bool is_root = mil_exponent_of(source) == 0.5;
    if (!has_lost_guard(is_root ? mil_op_operand(source, MIL_ARG_x) : operand, lost) &&
        !(has_lost_parameter(op, lost) && lost->written != 0))
        return false;
    lost->guarded = operand;
    lost->is_inverted = (mil_op_kind_of(op) == MIL_OP_real_div || mil_exponent_of(op) < -0.5) &&
                        (!is_root || lost->guard == op);
    return true;
}

bool mil_match_lost_epsilon(const mil_op *op, mil_lost_epsilon *lost) {
    switch (mil_op_kind_of(op)) {
    case MIL_OP_layer_norm:
    case MIL_OP_instance_norm:
    case MIL_OP_l2_norm: return has_lost_parameter(op, lost);
    case MIL_OP_real_div: return match_singularity(op, mil_op_operand(op, MIL_ARG_y), lost);
    default:
        return (mil_op_kind_of(op) == MIL_OP_log || mil_exponent_of(op) < 0) &&
               match_singularity(op, mil_op_operand(op, MIL_ARG_x), lost);
    }
}

bool mil_needs_epsilon(mil_bounds *bounds, const mil_lost_epsilon *lost) {
    if (!lost->guarded)
        return true;
    mil_interval possible = mil_interval_of(bounds, lost->guarded);
    return possible.low <= 0 && possible.high >= 0;
}
