// What the rules know of a value from the ops that made it.
#pragma once

#include "ast/tree.h"

// A constant has none of these, and nor has the result of an invalid op.
typedef enum {
    MIL_IS_RUN_TIME = 1,
    MIL_IS_INT32 = 2,
    MIL_IS_FP32 = 4,
    MIL_IS_CAST_WEIGHT = 8,   // an integer constant that was cast, and perhaps shifted and scaled
    MIL_IS_INPUT = 16,        // or an `identity` of one
    MIL_IS_SCALED_IMAGE = 32, // what coremltools makes of an image with a scale or a bias
    MIL_FOLLOWS_FLOAT = 64,   // it is, or depends on, a float that is not a constant
    MIL_IS_UNSIZED = 128,
} mil_trait;

// `traits` is by variable index.
void mil_learn_input(uint8_t *traits, const mil_variable *input);
// Learns the results of a valid op that is not a constant. Returns the traits of its operands.
uint8_t mil_learn_results(uint8_t *traits, const mil_op *op);

// In text an image is only a tensor in fp32, of 1 or 3 channels. False for NULL.
bool mil_may_be_image(const mil_type *type);

// False for an inline value, or NULL.
static inline bool mil_has_trait(const uint8_t *traits, const mil_operand *operand,
                                 mil_trait trait) {
    return operand && operand->variable && traits[operand->variable->index] & trait;
}
