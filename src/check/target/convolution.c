// Limits on convolutions.
#include "ast/printer.h"
#include "check/target/examples.h"
#include "check/target/rules.h"

enum {
    SAFE_KERNEL_WIDTH = 13, // on every chip
    MAX_KERNEL_WIDTH = 15,
    MAX_KERNEL_HEIGHT = 31,
    TALL_KERNEL = 16, // from this height on, the limit on the width no longer holds reliably
    MAX_WIDE_CHANNELS = 32512,
    WIDE_INPUT = 32,
};

// clang-format off
#define KERNEL(kernel, rows, result) \
    FUNCTION(FP16("1, 1, 32, 32") " x", \
        CONST("w", FP16("1, 1, " kernel), "[[[" rows "]]]") \
        LET(FP16("1, 1, " result) " y", CONV("x", "w")), \
        "y")
// clang-format on
#define WIDE_ROW "[0.5$15(, 0.5$)]"
#define TALL KERNEL("16, 1", "[0.5]$15(, [0.5]$)", "17, 32")
#define RUN_TIME_WEIGHT(batch)                                                                     \
    FUNCTION(FP16("1, 1, 1, 1") " w, " FP16(#batch ", 1, 1, 32") " x",                             \
             LET(FP16(#batch ", 1, 1, 32") " y", CONV("x", "w")), "y")

static const mil_target_rule rule_kernel_width = {
    {
        .id = "ane/conv-kernel-width",
        .severity = MIL_ERROR,
        .summary = "a convolution's kernel is too wide",
        .reason = "With stride and dilation 1, a 2-D kernel may be 13 wide on h13 and 15 on later "
                  "chips. It may be taller than that, so swapping height and width often serves.",
        .evidence =
            "Widths 12 to 15 pass and 16 to 34 fail in " COPY_ANE "; h13 and h17 in " ANE_FORGE ".",
        .bad = KERNEL("1, 16", WIDE_ROW, "32, 17"),
        .good = TALL,
    },
    .fix = "swap height and width (heights to 28 pass), or add up several narrower convolutions",
    .source_fix = "transpose the input so that the long side of the nn.Conv2d kernel is its height "
                  "(up to 28), or add up several narrower convolutions",
};

static const mil_target_rule rule_kernel_height = {
    {
        .id = "ane/conv-kernel-height",
        .severity = MIL_ERROR,
        .summary = "a convolution's kernel is too tall",
        .reason =
            "With stride and dilation 1, a narrow 2-D kernel of height 32 or more is refused.",
        .evidence = "At width 1, height 28 passes and 32 and 34 fail in " COPY_ANE
                    ". Sources disagree about other chips.",
        .bad = KERNEL("32, 1", "[0.5]$31(, [0.5]$)", "1, 32"),
        .good = TALL,
    },
    .fix = "add up several shorter convolutions, each over a shifted slice",
};

static const mil_target_rule rule_kernel_large = {
    {
        .id = "ane/conv-kernel-large",
        .severity = MIL_WARNING,
        .summary = "large kernels compile erratically",
        .reason = "This covers every other kernel that is over 13 wide, or 32 or more on any side: "
                  "square, strided, dilated, 1-D, 3-D and transposed ones. Some compile, some do "
                  "not, and a few give wrong numbers.",
        .evidence = "In " COPY_ANE ", 16×16 passes, fails or gives garbage depending on the "
                    "channels; 17×17 and 20×20 fail; 24×24 and 32×32 pass.",
        // clang-format off
        .bad = KERNEL("16, 16", WIDE_ROW "$15(,\n"
            "        [0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5]$)",
            "17, 17"),
        // clang-format on
        .good = TALL,
    },
    .fix = "compare its results with the CPU's; for patches, use `space_to_depth` and a 1×1 `conv`",
    .source_fix = "for a patch embedding, use nn.PixelUnshuffle and a 1×1 nn.Conv2d; otherwise "
                  "compare the results with those of ComputeUnit.CPU_ONLY",
};

static const mil_target_rule rule_in_channels = {
    {
        .id = "ane/conv-in-channels",
        .severity = MIL_ERROR,
        .summary = "a convolution has too many input channels for its width",
        .reason = "Over an input 32 or more wide, h15 sums at most 32512 channels.",
        .evidence = "32512 pass and 32513 fail in " COPY_ANE
                    ", where 65536 pass at 8×8. h14 and h17 take 65536 in " ANE_FORGE ".",
        .bad = DEEP_CONV(32513, 32512),
        .good = DEEP_CONV(16384, 16383),
        .example_options = "target=h15",
    },
    .fix = "split the input channels among several convolutions, and add their results",
};

static const mil_target_rule rule_runtime_weight = {
    {
        .id = "ane/conv-runtime-weight",
        .severity = MIL_ERROR,
        .summary = "a weight that is not constant needs a batch of 1",
        .reason = "With a larger batch, the compiler's service dies without an answer.",
        .evidence = "On h13, in " ANE_GUIDE ".",
        .bad = RUN_TIME_WEIGHT(2),
        .good = RUN_TIME_WEIGHT(1),
        .crashes_compiler = true,
    },
    .fix = "use a batch of 1, a constant weight, or `matmul`",
    .source_fix = "convert with a batch of 1, or make the weight a parameter (remove weight_norm "
                  "and other parametrizations before tracing)",
};

const mil_rule *const mil_convolution_rules[] = {
    &rule_kernel_width.rule, &rule_kernel_height.rule,  &rule_kernel_large.rule,
    &rule_in_channels.rule,  &rule_runtime_weight.rule, NULL};

static bool is_large(const mil_type *weight) {
    for (uint32_t axis = 2; axis < weight->rank; axis++)
        if (weight->dims[axis] > MAX_KERNEL_HEIGHT)
            return true;
    return weight->dims[weight->rank - 1] > SAFE_KERNEL_WIDTH;
}

static void match_large_kernel(mil_target *t, const mil_op *op, const mil_type *weight) {
    bool is_plain = mil_op_kind_of(op) == MIL_OP_conv && weight->rank == 4 &&
                    mil_is_all_ones(op, MIL_ARG_strides) && mil_is_all_ones(op, MIL_ARG_dilations);
    long long height = weight->dims[weight->rank - 2], width = weight->dims[weight->rank - 1];
    if (is_plain && height >= 0 && height < TALL_KERNEL)
        mil_match_rule(t, &rule_kernel_width,
                       mil_record_of(width > MAX_KERNEL_WIDTH ? "RrRrR" : "R?YyY"),
                       "the kernel is %lld wide, and the limit is %d on h13 and %d on later chips",
                       width, SAFE_KERNEL_WIDTH, MAX_KERNEL_WIDTH);
    else if (is_plain && width >= 0 && width <= SAFE_KERNEL_WIDTH)
        mil_match_rule(t, &rule_kernel_height, mil_record_of("??R??"),
                       "the kernel is %lld tall, and the limit is %d", height, MAX_KERNEL_HEIGHT);
    else
        mil_match_rule(t, &rule_kernel_large, mil_record_of("?????"),
                       "the kernel is %s, and one over %d wide or %d tall may be refused or give "
                       "wrong numbers",
                       mil_dims_string(t->arena, weight->dims + 2, weight->rank - 2),
                       SAFE_KERNEL_WIDTH, MAX_KERNEL_HEIGHT);
}

void mil_match_convolution(mil_target *t, const mil_op *op) {
    const mil_type *x = mil_tensor_argument(op, MIL_ARG_x);
    const mil_type *weight = mil_tensor_argument(op, MIL_ARG_weight);
    if (!x || !weight || x->rank < 3 || weight->rank < 3)
        return;
    if (is_large(weight))
        match_large_kernel(t, op, weight);
    if (mil_op_kind_of(op) != MIL_OP_conv)
        return;
    if (x->rank == 4 && x->dims[3] >= WIDE_INPUT && weight->dims[1] > MAX_WIDE_CHANNELS)
        mil_match_rule(
            t, &rule_in_channels, mil_record_of("?YR?Y"),
            "this `conv` sums %lld channels, and at a width of %d or more the limit is %d",
            (long long)weight->dims[1], WIDE_INPUT, MAX_WIDE_CHANNELS);
    if (x->dims[0] > 1 && mil_operand_is_run_time(mil_op_operand(op, MIL_ARG_weight)))
        mil_match_rule(t, &rule_runtime_weight, mil_record_of("R????"),
                       "the weight is not constant and the batch is %lld, not 1, which crashes the "
                       "compiler",
                       (long long)x->dims[0]);
}
