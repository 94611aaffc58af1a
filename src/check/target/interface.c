// Rules on a function's inputs and outputs.
#include "check/target/examples.h"
#include "check/target/rules.h"

enum { MAX_LIVE_PORTS = 127, MAX_DECLARED_PORTS = 255 };

#define SUM_OF(more)                                                                               \
    FUNCTION(ROW " sum0$" #more "(,\n        " ROW " x$i$)",                                       \
             "$" #more "(" LET(ROW " sum$i", "add(x = sum$p, y = x$i)") "$)", "sum" #more)

static const mil_target_rule rule_dynamic_shape = {
    {
        .id = "ane/dynamic-shape",
        .severity = MIL_ERROR,
        .summary = "an input has an unknown axis, and no list of shapes",
        .reason = "A `?` needs FlexibleShapeInformation to say which sizes to compile for. Without "
                  "it the compiler refuses, and Core ML has been seen to return NaN.",
        .evidence = ANE_GUIDE ", " ANE_FORGE
                              " and github.com/FluidInference/FluidAudio/issues/738 (iOS 27).",
        .bad = RELU(FP16("1, ?")),
        .good = RELU(ROW),
    },
    .fix = "use a fixed shape, or EnumeratedShapes",
    .source_fix = "convert again with a fixed shape, or with ct.EnumeratedShapes",
};

static const mil_target_rule rule_bf16 = {
    {
        .id = "ane/bf16",
        .severity = MIL_ERROR,
        .summary = "a port cannot be bf16",
        .reason = "The ANE has no bf16. Convert to fp16 on the host, minding its smaller range.",
        .evidence = ANE_GUIDE " and " ANE_FORGE ".",
        .bad = FUNCTION("tensor<bf16, [1, 32]> b, " ROW " x", LET(ROW " y", "relu(x = x)"), "y"),
        .good = RELU(ROW),
    },
    .fix = "convert to fp16 on the host",
    .is_direct_only = true,
};

static const mil_target_rule rule_ports = {
    {
        .id = "ane/ports",
        .severity = MIL_ERROR,
        .summary = "a function has too many inputs and outputs",
        .reason =
            "With more than 127 in use, states included, it compiles and then fails to run. "
            "With more than 255 declared, the compiler may refuse it even if most are unused.",
        .evidence = "127 run and 128 do not, however they are divided, in " ANE_STACK_M5 ".",
        .bad = SUM_OF(126),
        .good = SUM_OF(125),
    },
    .fix = "join tensors into fewer ports with `concat`, and slice them apart inside",
    .is_direct_only = true,
};

static const mil_target_rule rule_dead_input = {
    {
        .id = "ane/dead-input",
        .severity = MIL_WARNING,
        .summary = "no output depends on an input",
        .reason = "The compiler may drop the input, which renumbers the buffers, or may fail.",
        .evidence = "In " ANE_STACK_M5
                    ", inputs that nothing reads pass, and one that only a dead op reads fails.",
        .bad = FUNCTION(ROW " unused, " ROW " x", LET(ROW " y", "relu(x = x)"), "y"),
        .good = RELU(ROW),
    },
    .fix = "remove the input, and any op that reads it",
    .is_direct_only = true,
};

static const mil_target_rule rule_input_is_output = {
    {
        .id = "ane/input-is-output",
        .severity = MIL_ERROR,
        .summary = "an input is returned unchanged",
        .reason =
            "From macOS 26 Core ML will not load such a model on any device, which makes this "
            "the one error on the coreml route; with `--os 15` it is a warning. On the direct "
            "route it is a warning too: the program compiles, and that output may be zeros.",
        .evidence = "github.com/FluidInference/mobius/pull/11, and for the zeros " ANE_STACK_M5 ".",
        .bad = FUNCTION(ROW " x", LET(ROW " y", "relu(x = x)"), "x, y"),
        // clang-format off
        .good = FUNCTION(ROW " x",
            LET(ROW " x_out", "identity(x = x)")
            LET(ROW " y", "relu(x = x)"),
            "x_out, y"),
        // clang-format on
        .example_options = "route=coreml",
    },
    .fix = "return an `identity` of it, under a new name",
};

const mil_rule *const mil_interface_rules[] = {&rule_dynamic_shape.rule,   &rule_bf16.rule,
                                               &rule_ports.rule,           &rule_dead_input.rule,
                                               &rule_input_is_output.rule, NULL};

void mil_match_dynamic_input(mil_target *t) {
    const mil_function *function = t->function;
    if (function->broken || mil_attribute_named(function->attributes, "FlexibleShapeInformation"))
        return;
    for (uint32_t i = 0; i < function->input_count; i++) {
        const mil_type *type = mil_port_tensor(function->inputs[i].type);
        for (uint32_t axis = 0; type && axis < type->rank; axis++) {
            if (type->dims[axis] < 0) {
                mil_match_rule(t, &rule_dynamic_shape, mil_record_of("RrrrR"),
                               "axis %u of " MIL_NAME
                               " is unknown, and no FlexibleShapeInformation "
                               "lists its sizes",
                               axis, function->inputs[i].name->text);
                return;
            }
        }
    }
}

static bool check_bf16(mil_target *t, const mil_variable *port, mil_span span) {
    const mil_type *type = mil_port_tensor(port->type);
    if (!type || type->dtype != MIL_BF16)
        return false;
    mil_match_rule(t, &rule_bf16, mil_record_of("RrrrR"), MIL_NAME " is bf16", port->name->text);
    mil_report(t, span);
    return true;
}

static void check_port_types(mil_target *t) {
    for (uint32_t i = 0; i < t->function->input_count; i++)
        if (check_bf16(t, &t->function->inputs[i], t->function->inputs[i].type_span))
            return;
    for (uint32_t i = 0; i < t->block->output_count; i++)
        if (check_bf16(t, t->block->outputs[i].variable, t->function->name_span))
            return;
}

static size_t count_distinct_outputs(mil_target *t) {
    size_t count = 0;
    bool *is_counted = MIL_NEW(t->arena, bool, t->function->variable_count);
    for (uint32_t i = 0; i < t->block->output_count; i++) {
        count += !is_counted[t->block->outputs[i].variable->index];
        is_counted[t->block->outputs[i].variable->index] = true;
    }
    return count;
}

static void check_port_count(mil_target *t, size_t live_inputs) {
    size_t declared = (size_t)t->function->input_count + t->block->output_count;
    if (declared <= MAX_LIVE_PORTS)
        return;
    size_t live = live_inputs + count_distinct_outputs(t);
    if (live > MAX_LIVE_PORTS)
        mil_match_rule(t, &rule_ports, mil_record_of("????R"),
                       "%zu inputs and outputs are in use, and a function with more than %d "
                       "compiles but does not run",
                       live, MAX_LIVE_PORTS);
    else if (declared > MAX_DECLARED_PORTS)
        mil_match_rule(t, &rule_ports, mil_record_of("?????"),
                       "%zu inputs and outputs are declared, and more than %d may be refused",
                       declared, MAX_DECLARED_PORTS)
            ->fix = "remove the unused inputs";
    mil_report(t, t->function->name_span);
}

static void check_live_ports(mil_target *t) {
    const mil_variable *first_dead = NULL;
    size_t dead = 0;
    for (uint32_t i = 0; i < t->function->input_count; i++)
        if (!(t->uses[t->function->inputs[i].index] & MIL_IS_LIVE) && !dead++)
            first_dead = &t->function->inputs[i];
    check_port_count(t, t->function->input_count - dead);
    if (!first_dead)
        return;
    const char *others = dead > 1 ? mil_arena_printf(t->arena, " or %zu more input%s", dead - 1,
                                                     mil_plural(dead - 1))
                                  : "";
    mil_match_rule(t, &rule_dead_input, mil_record_of("?????"),
                   "no output depends on " MIL_NAME
                   "%s, and such an input may be dropped or refused",
                   first_dead->name->text, others)
        ->is_complete = true;
    mil_report(t, mil_variable_span(first_dead));
}

static void check_returned_inputs(mil_target *t) {
    bool is_fatal = !t->is_direct && t->checker->options->os != 15;
    for (uint32_t i = 0; i < t->block->output_count; i++) {
        const mil_operand *output = &t->block->outputs[i];
        if (output->variable->op || !output->variable->type)
            continue;
        mil_help(mil_diagnose_as(
                     t->checker->diagnostics, &rule_input_is_output.rule,
                     is_fatal ? MIL_ERROR : MIL_WARNING, output->span,
                     MIL_NAME " is both an input and an output; %s", output->variable->name->text,
                     t->is_direct ? "h17/M5 returns zeros for it"
                                  : "macOS 15 loads such a model, but 26 and later do not"),
                 "%s", rule_input_is_output.fix);
    }
}

void mil_check_interface(mil_target *t) {
    if (t->function->broken)
        return;
    check_returned_inputs(t);
    if (t->is_direct)
        check_port_types(t);
    if (t->is_direct && t->is_sound)
        check_live_ports(t);
}
