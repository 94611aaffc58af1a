// Linear layers, activations, pools and resizing.
#include <math.h>

#include "base/limits.h"
#include "check/coreml/rules.h"

const mil_target_rule mil_rule_linear_int32 = {
    {
        .id = "coreml/linear-int32",
        .severity = MIL_ERROR,
        .summary = "`linear` cannot take int32",
        .reason = "Its signature allows the type, but Core ML builds no plan for it on any device, "
                  "and fails with error -14.",
        .evidence =
            "github.com/apple/coremltools/issues/2575, and rdar://111421695 in " MIL_APPLE_OP_TESTS
            ".",
    },
    .fix = "use `matmul` with `transpose_y`, or `cast` to a float",
    .source_fix = "make the operands floats before the product",
};

const mil_target_rule mil_rule_prelu_rank = {
    {
        .id = "coreml/prelu-rank",
        .severity = MIL_WARNING,
        .summary = "`prelu` has a slope for each channel only at rank 4",
        .reason = "coremltools refuses unequal slopes at ranks 3 and 5, and Chromium writes the op "
                  "out there. Weight files are not searched.",
        .evidence = MIL_COREMLTOOLS "coremltools/converters/mil/mil/ops/defs/iOS15/activation.py.",
    },
    .fix = "`reshape` to rank 4 and back",
};

const mil_target_rule mil_rule_resize_zero = {
    {
        .id = "coreml/resize-zero",
        .severity = MIL_WARNING,
        .summary = "`resize` may fail on a 0 in its `shape`",
        .reason = "A 0 should keep the size of the axis, but Apple's own test of this is marked as "
                  "failing. The bug may since have been fixed.",
        .evidence = "rdar://112418424, in " MIL_APPLE_OP_TESTS ".",
    },
    .fix = "write the size out",
};

const mil_target_rule mil_rule_pool_same_lower = {
    {
        .id = "numeric/pool-same-lower",
        .severity = MIL_WARNING,
        .summary = "a 1-D pool with \"same_lower\" padding gives wrong results",
        .reason = "Apple's own tests of it through Core ML are marked so. The bug may since have "
                  "been fixed.",
        .evidence = "rdar://98852008, in " MIL_APPLE_OP_TESTS ".",
    },
    .fix = "give the padding as \"custom\", with the larger share first",
};

const mil_target_rule mil_rule_implied_padding = {
    {
        .id = "numeric/implied-padding",
        .severity = MIL_WARNING,
        .summary = "the padding of a `conv_transpose` is uneven, or only implied",
        .reason = "Where its two sides differ, or `output_shape` is smaller than the padding "
                  "gives, Core ML's devices are reported to disagree on what is cut off.",
        .evidence = MIL_ONNXRUNTIME "convtranspose_op_builder.cc.",
    },
    .fix = "give equal \"custom\" padding, or slice the full result",
};

const mil_target_rule mil_rule_depth_to_space = {
    {
        .id = "numeric/depth-to-space",
        .severity = MIL_WARNING,
        .summary = "on an old release, `depth_to_space` in fp16 may give zeros",
        .reason =
            "One test of onnxruntime saw this in a simulator. The next release gets it right.",
    },
    .constructs = {MIL_FORM_fp16_depth_to_space},
    .fix = "keep this op in fp32, or target ios17",
    .reporting = MIL_REPORT_FIRST_ON_COREML,
};

void mil_find_linear_int32(mil_coreml_context *c) {
    const mil_type *x = mil_op_type(c->op, MIL_ARG_x);
    if (mil_type_is_tensor(x) && x->dtype == MIL_INT32)
        mil_yield_failure(c, (mil_obstacle){0},
                          "`linear` is given int32, so Core ML will not load it");
}

void mil_find_prelu_rank(mil_coreml_context *c) {
    const double tolerance = 1e-5; // as in coremltools
    const mil_type *x = mil_tensor_argument(c->op, MIL_ARG_x);
    if (!x || x->rank == 4)
        return;
    mil_elements slopes = mil_unread_elements(c, MIL_ARG_alpha);
    double first;
    if (!mil_next_float(&slopes, &first))
        return;
    for (double slope; mil_next_float(&slopes, &slope);) {
        if (fabs(slope - first) > tolerance) {
            mil_yield_failure(c, (mil_obstacle){0},
                              "`prelu` has unequal slopes at rank %u, which Core ML is said not to "
                              "support",
                              x->rank);
            return;
        }
    }
}

void mil_find_resize_zero(mil_coreml_context *c) {
    mil_elements sizes = mil_value_elements(mil_op_constant(c->op, MIL_ARG_shape));
    int64_t size = 1;
    while (size && mil_next_int(&sizes, &size))
        continue;
    if (!size)
        mil_yield_failure(c, (mil_obstacle){0},
                          "`resize` has a 0 in its `shape`, which fails in Apple's own tests");
}

static bool has_padding(const mil_op *op, const char *kind) {
    mil_text text;
    return mil_value_string(mil_op_constant(op, MIL_ARG_pad_type), &text) &&
           text.length == strlen(kind) && mil_text_ends_with_any_case(text, kind);
}

void mil_find_pool_same_lower(mil_coreml_context *c) {
    if (mil_has_rank(c->op, MIL_ARG_x, 3) && has_padding(c->op, "same_lower"))
        mil_yield_failure(c, (mil_obstacle){0},
                          "a 1-D `%s` with \"same_lower\" padding gives wrong results in Apple's "
                          "own tests",
                          c->op->name->text);
}

// `otherwise` if the argument is left out.
static double element_of(const mil_op *op, mil_parameter_name name, size_t index,
                         double otherwise) {
    int64_t numbers[MIL_MAX_RANK];
    size_t count;
    return mil_value_ints(mil_op_constant(op, name), numbers, MIL_COUNT(numbers), &count) &&
                   index < count
               ? (double)numbers[index]
               : otherwise;
}

void mil_find_implied_padding(mil_coreml_context *c) {
    const mil_op *op = c->op;
    const mil_type *x = mil_tensor_argument(op, MIL_ARG_x);
    const mil_type *weight = mil_tensor_argument(op, MIL_ARG_weight);
    if (!x || !weight || has_padding(op, "same"))
        return;
    bool is_custom = has_padding(op, "custom");
    for (uint32_t axis = 2; axis < x->rank && axis < weight->rank; axis++) {
        if (x->dims[axis] <= 0 || weight->dims[axis] <= 0)
            continue;
        size_t i = axis - 2;
        double size = (double)(x->dims[axis] - 1) * element_of(op, MIL_ARG_strides, i, 1) +
                      (double)(weight->dims[axis] - 1) * element_of(op, MIL_ARG_dilations, i, 1) +
                      1;
        double before = is_custom ? element_of(op, MIL_ARG_pad, 2 * i, 0) : 0;
        double after = is_custom ? element_of(op, MIL_ARG_pad, 2 * i + 1, 0) : 0;
        if (before != after) {
            mil_yield_failure(c, (mil_obstacle){0},
                              "the padding of axis %u is uneven, and Core ML's devices are "
                              "reported to cut differently",
                              axis);
            return;
        }
        size -= before + after;
        double asked = element_of(op, MIL_ARG_output_shape, axis, size);
        if (asked < size) {
            mil_yield_failure(
                c, (mil_obstacle){0},
                "`output_shape` cuts axis %u from %.0f to %.0f, and Core ML's devices "
                "are reported to cut differently",
                axis, size, asked);
            return;
        }
    }
}

void mil_find_depth_to_space(mil_coreml_context *c) {
    const mil_type *x = mil_tensor_argument(c->op, MIL_ARG_x);
    if (!x || x->dtype != MIL_FP16)
        return;
    mil_obstacle failure = {0};
    const char *where = mil_where_reported(c, &failure, MIL_FORM_fp16_depth_to_space, 0);
    if (where)
        mil_yield_failure(
            c, failure,
            "`depth_to_space` is reported to give zeros in fp16%s, and this op works in fp16",
            where);
}
