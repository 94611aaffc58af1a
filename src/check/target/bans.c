// The four constructs that are errors on the direct route unless both chip and OS are recorded to
// take them.
#include "check/target/examples.h"
#include "check/target/rules.h"

#define CACHE FP16("4, 32")
// clang-format off
#define BLEND \
    FUNCTION(CACHE " cache, " CACHE " mask, " ROW " x", \
        LET(CACHE " keep", "sub(x = fp16(1), y = mask)") \
        LET(CACHE " kept", "mul(x = cache, y = keep)") \
        LET(CACHE " added", "mul(x = x, y = mask)") \
        LET(CACHE " y", "add(x = kept, y = added)"), \
        "y")
#define FLEXIBLE(type, shapes) \
    "func main<ios18>(" FP16("1, ?") " x)\n" \
    "    [FlexibleShapeInformation = tuple<tuple<string, dict<string, tensor<int32, [?]>>>,\n" \
    "        tuple<string, dict<string, " type ">>>(\n" \
    "        ((\"DefaultShapes\", {{\"x\", [1, 32]}}), " shapes "))] {\n" \
    LET(FP16("1, ?") " y", "relu(x = x)") \
    "} -> (y);"
// clang-format on

static const mil_target_rule rule_scatter = {
    {
        .id = "ane/scatter",
        .severity = MIL_ERROR,
        .summary = "the ANE has no scatter",
        .reason = "No chip is recorded to take `scatter`, `scatter_nd` or `scatter_along_axis`. To "
                  "replace elements, blend with a one-hot mask. To add to them, use `matmul` with "
                  "a one-hot matrix.",
        .evidence = "Refused in " COPY_ANE " and " ANE_FORGE ".",
        // clang-format off
        .bad = FUNCTION(CACHE " cache, " ROW " x",
            LET(CACHE " y", "scatter(axis = int32(0), data = cache,\n"
                "        indices = " INTS(1, "2") ", mode = string(\"update\"),\n"
                "        updates = x, validate_indices = bool(false))"),
            "y"),
        // clang-format on
        .good = BLEND,
    },
    .fix = "blend with a one-hot mask instead: cache * (1 - mask) + row * mask",
    .source_fix = "replace x[i] = v, index_put and scatter by x * (1 - mask) + v * mask, with a "
                  "one-hot mask as an input",
};

static const mil_target_rule rule_slice_update = {
    {
        .id = "ane/slice-update",
        .severity = MIL_ERROR,
        .summary = "few chips and releases take `slice_update`",
        .reason = "With stride 1, it compiles on a plain tensor for h15 with macOS 27, and between "
                  "`read_state` and `write_state` for h16 and h17 with macOS 26. Name that "
                  "`--target` and `--os` to lift the error. Core ML takes it to the ANE only to "
                  "update a state. Elsewhere, use slices and `concat`, or blend with a mask.",
        .evidence = "Compiles in " COPY_ANE " and, on states, in " ANE_STACK_M5
                    ". Refused on its own in " ANE_FORGE ", and by Core ML in "
                    "github.com/Anemll/Anemll.",
        .bad = FUNCTION(CACHE " cache, " ROW " x",
                        LET(CACHE " y", SLICE_UPDATE("cache", "x", "32")), "y"),
        .good = BLEND,
    },
    .fix = "with constant bounds, use slices and `concat`; otherwise blend with a mask",
    .source_fix = "replace x[a:b] = v by torch.cat of the parts; for a cache, register it as a "
                  "buffer and convert with states=[ct.StateType(…)]",
    .coreml_reason = "Cannot support standalone slice_update",
};

static const mil_target_rule rule_state = {
    {
        .id = "ane/state",
        .severity = MIL_ERROR,
        .summary = "few chips and releases take states on the direct route",
        .reason = "A function with a `state<…>` input compiles for h16 and h17 with macOS 26. Name "
                  "that `--target` and `--os` to lift the error. Elsewhere, pass the tensor in and "
                  "return it. Through Core ML, states are fine.",
        .evidence =
            "Runs in " ANE_STACK_M5 ", which also compiles it for h16. Refused on h13 in " ANE_GUIDE
            ". Nothing is recorded for h14, h15 or macOS 27.",
        .bad =
            FUNCTION("state<" CACHE "> cache", LET(CACHE " y", "read_state(input = cache)"), "y"),
        .good = BLEND,
    },
    .fix = "pass the tensor in and return it, then bind that output buffer as the next input",
    .is_direct_only = true,
};

static const mil_target_rule rule_range_dims = {
    {
        .id = "ane/range-dims",
        .severity = MIL_ERROR,
        .summary = "the ANE needs shapes that are known when it compiles",
        .reason = "A range of sizes has no form on the ANE; a list of up to 128 shapes has. Apple "
                  "documents a hint at load time that can keep ranges on the ANE from iOS 17.4, "
                  "which milgate cannot see.",
        .evidence = "Core ML's runtime binds only the default shape in " ANE_STACK_M5
                    ". A model of github.com/FluidInference/FluidAudio moved to the ANE once its "
                    "range became three fixed lengths.",
        .bad = FLEXIBLE("list<tensor<int32, [2]>, ?>",
                        "(\"RangeDims\", {{\"x\", [[1, 1], [32, 64]]}})"),
        .good =
            FLEXIBLE("dict<string, tensor<int32, [?]>>",
                     "(\"EnumeratedShapes\",\n"
                     "        {{\"short\", {{\"x\", [1, 32]}}}, {\"long\", {{\"x\", [1, 64]}}}})"),
    },
    .fix = "use a fixed shape, or EnumeratedShapes",
    .source_fix =
        "in ct.convert, replace ct.RangeDim by a fixed size or by ct.EnumeratedShapes (up "
        "to 128), and pad inputs to the next size",
};

const mil_rule *const mil_ban_rules[] = {&rule_scatter.rule, &rule_slice_update.rule,
                                         &rule_state.rule, &rule_range_dims.rule, NULL};

// Where a banned construct is recorded to compile.
typedef struct {
    mil_chip_set chips;
    unsigned os;
} lifting;

static const lifting never = {0};
static const lifting for_tensors = {1 << MIL_H15, 27};
static const lifting for_states = {1 << MIL_H16 | 1 << MIL_H17, 26};

static mil_severity severity_under(const mil_target *t, lifting lifted) {
    unsigned os = t->checker->options->os;
    if (!t->is_direct || !t->targets || t->targets & ~lifted.chips)
        return MIL_ERROR;
    return !os ? MIL_WARNING : os == lifted.os ? MIL_NOTE : MIL_ERROR;
}

static mil_match *ban(mil_target *t, const mil_target_rule *rule, lifting lifted,
                      const char *subject) {
    mil_severity severity = severity_under(t, lifted);
    mil_record record = {.refuses = severity == MIL_ERROR ? MIL_EVERY_CHIP : 0};
    record.accepts = MIL_EVERY_CHIP & ~record.refuses;
    mil_match *match;
    if (lifted.chips) {
        mil_buffer chips = {.arena = t->arena};
        mil_put_chips(&chips, lifted.chips, 0);
        match =
            mil_match_rule(t, rule, record, "%s is recorded to compile only for %s with macOS %u",
                           subject, mil_buffer_string(&chips), lifted.os);
        mil_arena_release(chips.data);
    } else {
        match = mil_match_rule(t, rule, record, "%s", subject);
    }
    if (severity == MIL_WARNING)
        match->fix = "if that is your release, say so with --os";
    match->severity = severity;
    match->is_complete = true;
    return match;
}

static void match_slice_update(mil_target *t, const mil_op *op) {
    bool is_of_state = mil_producer_of_kind(op, MIL_ARG_x, MIL_OP_read_state);
    // A broken function may have lost its `write_state`.
    bool is_written =
        t->function->broken || (op->result_count && t->uses[op->results[0].index] & MIL_IS_WRITTEN);
    if (!t->is_direct) {
        if (!is_of_state || !is_written)
            ban(t, &rule_slice_update, never,
                "a `slice_update` cannot run on the ANE, unless it updates a state");
    } else if (!mil_is_all_ones(op, MIL_ARG_stride)) {
        ban(t, &rule_slice_update, never,
            "no chip is recorded to take a `slice_update` with a stride other than 1");
    } else if (!is_of_state) {
        ban(t, &rule_slice_update, for_tensors, "a `slice_update` of a tensor");
    } else if (is_written) {
        ban(t, &rule_slice_update, for_states, "a `slice_update` of a state");
    } else {
        ban(t, &rule_slice_update, never,
            "no chip is recorded to take a `slice_update` of a state that is not written back");
    }
}

void mil_match_banned_op(mil_target *t, const mil_op *op) {
    switch (mil_op_kind_of(op)) {
    case MIL_OP_scatter:
    case MIL_OP_scatter_nd:
    case MIL_OP_scatter_along_axis: ban(t, &rule_scatter, never, rule_scatter.rule.summary); break;
    case MIL_OP_slice_update: match_slice_update(t, op); break;
    default: break;
    }
}

void mil_check_state_ban(mil_target *t) {
    for (uint32_t i = 0; i < t->function->input_count; i++) {
        const mil_variable *input = &t->function->inputs[i];
        if (input->type && input->type->kind == MIL_TYPE_STATE) {
            ban(t, &rule_state, for_states, "a function with a state");
            mil_report(t, input->type_span);
            return;
        }
    }
}

static const char *describe_range(mil_target *t, const mil_input_shapes *ranges) {
    for (uint32_t i = 0; i < ranges->count; i++) {
        const mil_input_shape *shape = &ranges->items[i];
        for (uint32_t axis = 0; axis < shape->rank; axis++) {
            long long low = shape->sizes[2 * axis], high = shape->sizes[2 * axis + 1];
            if (low == high)
                continue;
            const char *end = high < 0 ? "up" : mil_arena_printf(t->arena, "to %lld", high);
            return mil_arena_printf(t->arena, "axis %u of `%s` ranges from %lld %s", axis,
                                    mil_excerpt(t->arena, mil_symbol_text(shape->input)), low, end);
        }
    }
    return "the inputs have RangeDims";
}

void mil_match_range_dims(mil_target *t) {
    const mil_flexible_shapes *flexible = t->function->flexible;
    if (flexible && flexible->ranges.span.end)
        ban(t, &rule_range_dims, never,
            mil_arena_printf(t->arena, "%s, and %s", describe_range(t, &flexible->ranges),
                             rule_range_dims.rule.summary));
}
