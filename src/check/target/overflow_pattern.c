#include "check/measured_ranges.h"
#include "check/target/flow.h"
#include "check/target/hazard_patterns.h"
#include "check/target/operands.h"
#include "check/target/provenance.h"
#include "evidence/departures.h"
#include "evidence/record.h"

// A convolution with one tap is a multiplication.
static bool has_several_taps(const mil_op *conv) {
    const mil_type *weight = mil_tensor_argument(conv, MIL_ARG_weight);
    uint32_t outputs = mil_op_kind_of(conv) == MIL_OP_conv_transpose;
    return weight && weight->rank > outputs && mil_type_elements(weight) != weight->dims[outputs];
}

bool mil_starts_inside_last_axis(const mil_op *op) {
    return mil_element_from_end(op, MIL_ARG_begin, 0, 0) &&
           !mil_element_from_end(op, MIL_ARG_begin_mask, 0, 0);
}

// 0 if only fp16 limits the op.
static mil_construct limit_on(const mil_op *op) {
    switch (mil_op_kind_of(op)) {
    case MIL_OP_linear:
    case MIL_OP_matmul: return MIL_LIMIT_product_value;
    case MIL_OP_conv:
    case MIL_OP_conv_transpose: return has_several_taps(op) ? MIL_LIMIT_product_value : 0;
    case MIL_OP_slice_by_index:
    case MIL_OP_slice_by_size: return mil_starts_inside_last_axis(op) ? MIL_LIMIT_sliced_value : 0;
    default: return 0;
    }
}

double mil_limit_of_result(const mil_target *target, const mil_op *op, double magnitude) {
    mil_construct limit = limit_on(op);
    if (!limit || magnitude <= (double)mil_safe_size(target, limit))
        return MIL_FP16_LARGEST;
    mil_departures departures;
    mil_find_departures(target, &departures);
    return departures.of[limit].applies ? departures.of[limit].figure : MIL_FP16_LARGEST;
}

double mil_match_measured_overflow(const mil_target *target, const mil_function *function,
                                   const mil_op *op) {
    if (!target->ranges || !mil_gives_fp16(op) || mil_exponent_of(op) == 2)
        return 0;
    double magnitude = mil_measured_magnitude(target, function, op->results);
    double limit = mil_limit_of_result(target, op, magnitude);
    if (mil_in_fp16(magnitude) <= limit)
        return 0;
    for (mil_reads reads = {op}; mil_next_read(&reads);) {
        const mil_measured_range *range = mil_measured_range_of(target, function, reads.variable);
        // Masks that add up to -inf still mask.
        if (range && (range->highest > MIL_FP16_LARGEST || range->lowest <= -MIL_NEARLY_INFINITE))
            return 0;
    }
    return limit;
}
