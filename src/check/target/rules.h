// The rules of the Neural Engine, a file for each theme. target.c applies them.
#pragma once

#include "check/target/target.h"

// Each list ends with NULL.
#define MIL_TARGET_RULE_LISTS                                                                      \
    mil_ban_rules, mil_support_rules, mil_quantization_rules, mil_convolution_rules,               \
        mil_matmul_rules, mil_element_type_rules, mil_graph_rules, mil_tensor_rules,               \
        mil_interface_rules, mil_state_rules, mil_weight_file_rules, mil_numeric_rules,            \
        mil_speed_rules, mil_host_rules, mil_share_rules

// NULL for a rule that is not on those lists.
const mil_target_rule *mil_target_rule_of(const mil_rule *rule);

// bans.c
extern const mil_rule *const mil_ban_rules[];
void mil_match_banned_op(mil_target *t, const mil_op *op);
void mil_match_range_dims(mil_target *t);
void mil_check_state_ban(mil_target *t);

// support.c
extern const mil_rule *const mil_support_rules[];
void mil_match_support(mil_target *t, const mil_op *op);
void mil_match_index_op(mil_target *t, const mil_op *op);
void mil_match_dynamic_slice(mil_target *t, const mil_op *op);
void mil_match_resample(mil_target *t, const mil_op *op);
void mil_note_newer_chip(mil_target *t);

// quantization.c
extern const mil_rule *const mil_quantization_rules[];
void mil_match_constexpr_arguments(mil_target *t, const mil_op *op);
void mil_match_affine_weight(mil_target *t, const mil_op *op);
void mil_match_blockwise_weight(mil_target *t, const mil_op *op);

// convolution.c
extern const mil_rule *const mil_convolution_rules[];
void mil_match_convolution(mil_target *t, const mil_op *op);

// matmul.c
extern const mil_rule *const mil_matmul_rules[];
void mil_match_matmul(mil_target *t, const mil_op *op);
// The length of the contracted axis of a `matmul` or `linear`; negative if it is not known.
int64_t mil_matmul_depth(const mil_op *op);

// element_types.c
extern const mil_rule *const mil_element_type_rules[];
extern const mil_target_rule mil_rule_fp32;
void mil_learn_element_type(mil_target *t, const mil_variable *variable);
void mil_match_element_types(mil_target *t, const mil_op *op);
// Of two operands, without `mod`.
bool mil_op_is_arithmetic(const mil_op *op);

// graph.c
extern const mil_rule *const mil_graph_rules[];
void mil_match_dead_op(mil_target *t, const mil_op *op);
void mil_check_chain_depth(mil_target *t);

// tensors.c
extern const mil_rule *const mil_tensor_rules[];
void mil_match_input_shape(mil_target *t, const mil_variable *input);
void mil_match_result_shapes(mil_target *t, const mil_op *op);
// For placement alone: the operand has had its finding.
void mil_match_operand_shapes(mil_target *t, const mil_op *op);

// interface.c
extern const mil_rule *const mil_interface_rules[];
void mil_match_dynamic_input(mil_target *t);
void mil_check_interface(mil_target *t);

// states.c
extern const mil_rule *const mil_state_rules[];
void mil_match_state_form(mil_target *t, const mil_op *op);
void mil_check_states(mil_target *t);

// weight_files.c
extern const mil_rule *const mil_weight_file_rules[];
void mil_check_weight_file_count(mil_target *t);

// numeric.c
extern const mil_rule *const mil_numeric_rules[];
void mil_check_numerics(mil_target *t, const mil_op *op);

// speed.c
extern const mil_rule *const mil_speed_rules[];
void mil_check_speed(mil_target *t, const mil_op *op);
void mil_check_working_set(mil_target *t, const mil_variable *variable);

// host.c
extern const mil_rule *const mil_host_rules[];
void mil_check_host(mil_target *t);

// share.c
extern const mil_rule *const mil_share_rules[];
void mil_check_share(mil_target *t, const mil_eligibility *found);

// unproven.c
void mil_note_if_unproven(mil_checker *checker, const mil_symbol *name);
