// Limits on convolutions.
#include "ast/printer.h"
#include "check/target/rules.h"

const mil_target_rule mil_rule_kernel_width = {
    {
        .id = "ane/conv-kernel-width",
        .severity = MIL_ERROR,
        .summary = "a convolution's kernel is too wide",
        .reason = "With stride and dilation 1, the width of a 2-D kernel is limited. It may be "
                  "taller than that, so swapping height and width often works. A kernel whose "
                  "sides are both multiples of 8 is covered by `ane/conv-kernel-large`.",
    },
    .constructs = {MIL_LIMIT_kernel_width, MIL_LIMIT_tall_kernel_width},
    .fix = "swap height and width, since a kernel may be taller than it is wide, or add up several "
           "narrower convolutions",
    .source_fix = "transpose the input so that the long side of the nn.Conv2d kernel is its "
                  "height, or add up several narrower convolutions",
};

const mil_target_rule mil_rule_kernel_height = {
    {
        .id = "ane/conv-kernel-height",
        .severity = MIL_ERROR,
        .summary = "a convolution's kernel is too tall",
        .reason = "With stride and dilation 1, the height of a 2-D kernel is limited, unless "
                  "both of its sides are multiples of 8. Sources disagree about the chips for "
                  "which nothing is listed.",
    },
    .constructs = {MIL_LIMIT_kernel_height},
    .fix = "join shifted slices of the input along the channels, and use a shorter kernel",
};

const mil_target_rule mil_rule_kernel_large = {
    {
        .id = "ane/conv-kernel-large",
        .severity = MIL_WARNING,
        .summary = "large kernels compile erratically",
        .reason = "This covers every other kernel that is past the least limit on the width, or on "
                  "any side past that on the height: strided, dilated, 1-D, 3-D and transposed "
                  "ones, and those whose sides are multiples of 8. Some compile, at times for "
                  "minutes; some do not, and a few give wrong numbers.",
    },
    .constructs = {MIL_FORM_large_kernel, MIL_LIMIT_upsampling_kernel},
    .fix =
        "use a smaller kernel over more channels: for patches, `pixel_unshuffle` and a 1×1 `conv`",
    .source_fix = "for a patch embedding, use nn.PixelUnshuffle and a 1×1 nn.Conv2d; otherwise "
                  "compare the results with those of ComputeUnit.CPU_ONLY",
};

const mil_target_rule mil_rule_in_channels = {
    {
        .id = "ane/conv-in-channels",
        .severity = MIL_ERROR,
        .summary = "a convolution has too many input channels for its width",
        .reason = "Over a wide input, some chips sum fewer channels than a tensor may have.",
    },
    .constructs = {MIL_LIMIT_wide_conv_channels},
    .fix = "split the input channels among several convolutions, and add their results",
};

const mil_target_rule mil_rule_runtime_weight = {
    {
        .id = "ane/conv-runtime-weight",
        .severity = MIL_ERROR,
        .summary = "a weight that is not constant needs a batch of 1",
        .reason = "With a larger batch, the compiler's service dies without an answer.",
        .crashes_compiler = true,
    },
    .constructs = {MIL_FORM_batched_runtime_weight},
    .fix = "use a batch of 1, a constant weight, or `matmul`",
    .source_fix = "convert with a batch of 1, or make the weight a parameter (remove weight_norm "
                  "and other parametrizations before tracing)",
};

const mil_target_rule mil_rule_dilation = {
    {
        .id = "ane/conv-dilation",
        .severity = MIL_WARNING,
        .summary = "Core ML may keep a long, widely dilated kernel off the ANE",
        .reason = "Two vocoders each lose two convolutions a stage. Which two is inferred from "
                  "the counts alone.",
    },
    .constructs = {MIL_LIMIT_dilation},
    .fix = "join shifted slices of the input along the channels, and use a shorter kernel",
};

const mil_target_rule mil_rule_conv_3d = {
    {
        .id = "ane/conv-3d",
        .severity = MIL_WARNING,
        .summary = "Core ML keeps a 3-D convolution off the ANE of some chips",
        .reason = "2-D convolutions, one for each plane of the kernel, add up to the same.",
    },
    .constructs = {MIL_FORM_3d_conv},
    .fix = "add up a 2-D `conv` for each plane of the kernel",
    .source_fix =
        "replace the nn.Conv3d by a sum of nn.Conv2d, with the depth folded into the batch",
};

// NULL unless it and `x` have a spatial axis.
static const mil_type *weight_of(const mil_op *op) {
    const mil_type *x = mil_tensor_argument(op, MIL_ARG_x);
    const mil_type *weight = mil_tensor_argument(op, MIL_ARG_weight);
    return x && weight && x->rank >= 3 && weight->rank >= 3 ? weight : NULL;
}

static bool is_large(const mil_rule_context *c, const mil_type *weight) {
    for (uint32_t axis = 2; axis < weight->rank; axis++)
        if (mil_may_exceed(c, MIL_LIMIT_kernel_height, weight->dims[axis]))
            return true;
    return mil_may_exceed(c, MIL_LIMIT_kernel_width, weight->dims[weight->rank - 1]);
}

typedef enum { SMALL_KERNEL, LIMITED_KERNEL, ERRATIC_KERNEL } kernel_form;

// The limits on width and height hold for a plain 2-D kernel that cannot be cut into tiles.
static kernel_form form_of(const mil_rule_context *c, const mil_type *weight) {
    const mil_op *op = c->op;
    if (!weight || !is_large(c, weight))
        return SMALL_KERNEL;
    if (mil_op_kind_of(op) != MIL_OP_conv || weight->rank != 4 ||
        !mil_is_all_ones(op, MIL_ARG_strides) || !mil_is_all_ones(op, MIL_ARG_dilations))
        return ERRATIC_KERNEL;
    int64_t height = weight->dims[2], width = weight->dims[3];
    bool is_tiled = height % MIL_ANE_KERNEL_TILE == 0 && width % MIL_ANE_KERNEL_TILE == 0;
    return is_tiled || height < 0 || width < 0 ? ERRATIC_KERNEL : LIMITED_KERNEL;
}

static bool is_tall(const mil_type *weight) {
    return weight && weight->dims[2] >= MIL_ANE_TALL_KERNEL;
}

static void check_side(mil_rule_context *c, uint32_t axis, mil_construct limit,
                       const char *quantity, const char *adjective) {
    const mil_type *weight = weight_of(c->op);
    if (form_of(c, weight) != LIMITED_KERNEL || !mil_may_exceed(c, limit, weight->dims[axis]))
        return;
    mil_obstacle obstacle = mil_obstacle_at(c, limit, quantity, weight->dims[axis]);
    if (limit == MIL_LIMIT_tall_kernel_width)
        obstacle.fix = obstacle.source_fix =
            "join shifted slices of the input along the channels, and use a narrower kernel";
    mil_yield_obstacle(c, obstacle, "the kernel is %lld %s, and the limit is %lld",
                       (long long)weight->dims[axis], adjective, mil_limit_of(c, &obstacle));
}

void mil_find_kernel_width(mil_rule_context *c) {
    check_side(c, 3,
               is_tall(weight_of(c->op)) ? MIL_LIMIT_tall_kernel_width : MIL_LIMIT_kernel_width,
               "width", "wide");
}

void mil_find_kernel_height(mil_rule_context *c) {
    check_side(c, 2, MIL_LIMIT_kernel_height, "height", "tall");
}

// The longest side of a transposed kernel that is nowhere more than twice its stride; else 0.
static int64_t upsampling_side(const mil_op *op, const mil_type *weight) {
    if (mil_op_kind_of(op) != MIL_OP_conv_transpose || !mil_is_all_ones(op, MIL_ARG_dilations))
        return 0;
    int64_t longest = 0;
    for (uint32_t back = 0; back + 2 < weight->rank; back++) {
        int64_t side = weight->dims[weight->rank - 1 - back];
        if (side - side / 2 > mil_element_from_end(op, MIL_ARG_strides, back, 1))
            return 0;
        longest = side > longest ? side : longest;
    }
    return longest;
}

void mil_find_kernel_large(mil_rule_context *c) {
    const mil_type *weight = weight_of(c->op);
    if (form_of(c, weight) != ERRATIC_KERNEL)
        return;
    int64_t side = upsampling_side(c->op, weight);
    mil_obstacle obstacle = {.record =
                                 side ? mil_record_at(&c->target, MIL_LIMIT_upsampling_kernel, side)
                                      : mil_record_of(&c->target, MIL_FORM_large_kernel)};
    obstacle.magnitude = (mil_magnitude){"elements", 1};
    for (uint32_t axis = 2; axis < weight->rank; axis++)
        obstacle.magnitude.amount *= (double)weight->dims[axis];
    mil_yield_obstacle(c, obstacle,
                       "the kernel is %s, and one over %lld wide or %lld tall may be refused or "
                       "give wrong numbers",
                       mil_dims_string(c->arena, weight->dims + 2, weight->rank - 2),
                       (long long)mil_safe_size(&c->target, MIL_LIMIT_kernel_width),
                       (long long)mil_safe_size(&c->target, MIL_LIMIT_kernel_height));
}

void mil_find_in_channels(mil_rule_context *c) {
    const mil_type *weight = weight_of(c->op);
    long long channels = weight ? weight->dims[1] : 0;
    if (!mil_may_exceed(c, MIL_LIMIT_wide_conv_channels, channels))
        return;
    const mil_type *x = mil_op_type(c->op, MIL_ARG_x);
    if (x->rank != 4 || x->dims[3] < MIL_ANE_WIDE_INPUT)
        return;
    mil_obstacle obstacle = mil_obstacle_at(c, MIL_LIMIT_wide_conv_channels, "channels", channels);
    mil_yield_obstacle(
        c, obstacle,
        "this `conv` sums %lld channels, and at a width of %d or more the limit is %lld", channels,
        MIL_ANE_WIDE_INPUT, mil_limit_of(c, &obstacle));
}

void mil_find_runtime_weight(mil_rule_context *c) {
    if (!mil_operand_is_run_time(mil_op_operand(c->op, MIL_ARG_weight)) || !weight_of(c->op))
        return;
    long long batch = mil_op_type(c->op, MIL_ARG_x)->dims[0];
    if (batch <= 1)
        return;
    mil_obstacle obstacle = mil_obstacle_of(c, MIL_FORM_batched_runtime_weight);
    obstacle.magnitude = (mil_magnitude){"batch", (double)batch};
    mil_yield_obstacle(
        c, obstacle,
        "the weight is not constant and the batch is %lld, not 1, which crashes the compiler",
        batch);
}

void mil_find_dilation(mil_rule_context *c) {
    const mil_type *weight = weight_of(c->op);
    for (uint32_t back = 0; weight && back + 2 < weight->rank; back++) {
        long long side = weight->dims[weight->rank - 1 - back];
        long long dilation = side >= MIL_ANE_LONG_KERNEL
                                 ? mil_element_from_end(c->op, MIL_ARG_dilations, back, 1)
                                 : 1;
        if (!mil_may_exceed(c, MIL_LIMIT_dilation, dilation))
            continue;
        mil_obstacle obstacle = mil_obstacle_at(c, MIL_LIMIT_dilation, "dilation", dilation);
        mil_yield_obstacle(c, obstacle,
                           "a kernel of %lld has the dilation %lld, and the limit may be %lld",
                           side, dilation, mil_limit_of(c, &obstacle));
        return;
    }
}

void mil_find_conv_3d(mil_rule_context *c) {
    const mil_type *weight = weight_of(c->op);
    if (weight && weight->rank == 5 && mil_is_contested(&c->target, MIL_FORM_3d_conv))
        mil_yield_obstacle(c, mil_obstacle_of(c, MIL_FORM_3d_conv), "this `conv` is 3-D");
}
