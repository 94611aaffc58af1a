// Rules on a function's inputs and outputs.
#include "check/target/rules.h"
#include "evidence/prose.h"

const mil_target_rule mil_rule_dynamic_shape = {
    {
        .id = "ane/dynamic-shape",
        .severity = MIL_ERROR,
        .summary = "an input has an unknown axis, and no list of shapes",
        .reason = "A `?` needs FlexibleShapeInformation to say which sizes to compile for. Without "
                  "it the compiler refuses, and Core ML has been seen to return NaN.",
    },
    .constructs = {MIL_FORM_unknown_axis},
    .fix = "use a fixed shape, or EnumeratedShapes",
    .source_fix = "convert again with a fixed shape, or with ct.EnumeratedShapes",
    .reporting = MIL_REPORT_FIRST,
};

const mil_target_rule mil_rule_bf16 = {
    {
        .id = "ane/bf16",
        .severity = MIL_ERROR,
        .summary = "a port cannot be bf16",
        .reason = "The ANE has no bf16. Convert to fp16 on the host, minding its smaller range.",
    },
    .constructs = {MIL_FORM_bf16_port},
    .fix = "convert to fp16 on the host",
    .is_direct_only = true,
    .reporting = MIL_REPORT_FIRST,
};

const mil_target_rule mil_rule_other_port = {
    {
        .id = "ane/port-type",
        .severity = MIL_ERROR,
        .summary = "a port cannot be uint32, fp64 or of under 8 bits",
        .reason =
            "No program with such an input or output is recorded to compile. Types of under 8 "
            "bits serve only for constant weights.",
    },
    .constructs = {MIL_FORM_other_port},
    .fix = "convert on the host, to fp16 or to an 8-bit or 16-bit integer",
    .is_direct_only = true,
    .reporting = MIL_REPORT_FIRST,
};

const mil_target_rule mil_rule_ports = {
    {
        .id = "ane/ports",
        .severity = MIL_ERROR,
        .summary = "a function has too many inputs and outputs",
        .reason = "With too many in use, states included, it compiles and then fails to run. With "
                  "too many declared, the compiler may refuse it even if most are unused.",
    },
    .constructs = {MIL_LIMIT_live_ports, MIL_LIMIT_declared_ports},
    .fix = "join tensors into fewer ports with `concat`, and slice them apart inside",
    .is_direct_only = true,
};

const mil_target_rule mil_rule_dead_input = {
    {
        .id = "ane/dead-input",
        .severity = MIL_WARNING,
        .summary = "no output depends on an input",
        .reason = "The compiler may drop the input, which renumbers the buffers, or may fail.",
    },
    .constructs = {MIL_FORM_dead_input},
    .fix = "remove the input, and any op that reads it",
    .is_direct_only = true,
};

const mil_target_rule mil_rule_input_is_output = {
    {
        .id = "ane/input-is-output",
        .severity = MIL_ERROR,
        .summary = "an input is returned unchanged",
        .reason = "Recent releases of Core ML will not load such a model on any device, which "
                  "makes this an error on the coreml route; with the `--os` of a release that "
                  "loads it, it is a warning. On the direct route it is a warning too: the program "
                  "compiles, and that output may be zeros.",
    },
    .constructs = {MIL_FORM_returned_input},
    .fix = "return an `identity` of it, under a new name",
};

void mil_find_dynamic_shape(mil_rule_context *c) {
    const mil_function *function = c->function;
    if (function->broken || mil_attribute_named(function->attributes, "FlexibleShapeInformation"))
        return;
    for (uint32_t i = 0; i < function->input_count; i++) {
        const mil_type *type = mil_port_tensor(function->inputs[i].type);
        for (uint32_t axis = 0; type && axis < type->rank; axis++)
            if (type->dims[axis] < 0)
                mil_yield_obstacle(c, mil_obstacle_of(c, MIL_FORM_unknown_axis),
                                   "axis %u of " MIL_NAME
                                   " is unknown, and no FlexibleShapeInformation "
                                   "lists its sizes",
                                   axis, function->inputs[i].name->text);
    }
}

mil_construct mil_form_of_port(mil_dtype dtype) {
    if (dtype == MIL_BF16)
        return MIL_FORM_bf16_port;
    bool is_narrow = mil_dtype_is_integer(dtype) && mil_dtype_bits(dtype) < 8;
    return is_narrow || dtype == MIL_UINT32 || dtype == MIL_FP64 ? MIL_FORM_other_port : 0;
}

static void check_port(mil_rule_context *c, mil_construct form, const mil_variable *port,
                       mil_span span) {
    const mil_type *type = mil_port_tensor(port->type);
    if (type && mil_form_of_port(type->dtype) == form)
        mil_yield_obstacle(c,
                           (mil_obstacle){.record = mil_record_of(&c->target, form), .span = span},
                           MIL_NAME " is %s", port->name->text, mil_dtype_name(type->dtype));
}

static void check_ports(mil_rule_context *c, mil_construct form) {
    if (c->function->broken)
        return;
    for (uint32_t i = 0; i < c->function->input_count; i++)
        check_port(c, form, &c->function->inputs[i], c->function->inputs[i].type_span);
    for (uint32_t i = 0; i < c->block->output_count; i++)
        check_port(c, form, c->block->outputs[i].variable, c->function->name_span);
}

void mil_find_bf16(mil_rule_context *c) {
    check_ports(c, MIL_FORM_bf16_port);
}

// In a faulty function such a type is mostly one that its op does not take, and is reported there.
void mil_find_other_port(mil_rule_context *c) {
    if (c->is_sound)
        check_ports(c, MIL_FORM_other_port);
}

static size_t count_distinct_outputs(mil_rule_context *c) {
    size_t count = 0;
    bool *is_counted = MIL_NEW(c->arena, bool, c->function->variable_count);
    for (uint32_t i = 0; i < c->block->output_count; i++) {
        count += !is_counted[c->block->outputs[i].variable->index];
        is_counted[c->block->outputs[i].variable->index] = true;
    }
    return count;
}

static bool is_live(const mil_rule_context *c, const mil_variable *input) {
    return c->uses[input->index] & MIL_IS_LIVE;
}

static size_t count_live_inputs(const mil_rule_context *c) {
    size_t count = 0;
    for (uint32_t i = 0; i < c->function->input_count; i++)
        count += is_live(c, &c->function->inputs[i]);
    return count;
}

void mil_find_port_count(mil_rule_context *c) {
    if (!c->is_sound)
        return;
    long long declared = (long long)c->function->input_count + c->block->output_count;
    long long live = mil_may_exceed(c, MIL_LIMIT_live_ports, declared)
                         ? (long long)(count_live_inputs(c) + count_distinct_outputs(c))
                         : declared;
    mil_severity of_live = MIL_NOTE;
    if (mil_may_exceed(c, MIL_LIMIT_live_ports, live)) {
        mil_obstacle obstacle = mil_obstacle_at(c, MIL_LIMIT_live_ports, "ports in use", live);
        of_live = mil_record_severity(&c->target, &obstacle.record);
        mil_yield_obstacle(c, obstacle,
                           "%lld inputs and outputs are in use, and a function with more than %lld "
                           "compiles but does not run",
                           live, mil_limit_of(c, &obstacle));
    }
    if (!mil_may_exceed(c, MIL_LIMIT_declared_ports, declared))
        return;
    mil_obstacle obstacle =
        mil_obstacle_at(c, MIL_LIMIT_declared_ports, "ports declared", declared);
    obstacle.fix = "remove the unused inputs";
    if (mil_record_severity(&c->target, &obstacle.record) > of_live)
        mil_yield_obstacle(
            c, obstacle, "%lld inputs and outputs are declared, and more than %lld may be refused",
            declared, mil_limit_of(c, &obstacle));
}

void mil_find_dead_input(mil_rule_context *c) {
    size_t dead = c->function->input_count - count_live_inputs(c);
    if (!c->is_sound || !dead)
        return;
    const mil_variable *first = c->function->inputs;
    while (is_live(c, first))
        first++;
    const char *others = dead > 1 ? mil_arena_printf(c->arena, " or %zu more input%s", dead - 1,
                                                     mil_plural(dead - 1))
                                  : "";
    mil_obstacle obstacle = {
        .record = mil_record_of(&c->target, MIL_FORM_dead_input),
        .is_complete = true,
        .span = mil_variable_span(first),
        .magnitude = {"inputs", (double)dead},
    };
    mil_yield_obstacle(c, obstacle,
                       "no output depends on " MIL_NAME
                       "%s, and such an input may be dropped or refused",
                       first->name->text, others);
}

// A model outlives a release. So this is an error if any of the target's releases refuses it, and
// still a warning if only others do.
static void yield_returned_input(mil_rule_context *c, const mil_operand *output) {
    mil_target timeless = mil_at_any_release(c->target);
    mil_obstacle obstacle = mil_obstacle_of(c, MIL_FORM_returned_input);
    mil_chip_set chips = mil_target_chips(&c->target);
    mil_chip_set refusers = obstacle.record.stated[MIL_SUPPORT_REFUSED] & chips;
    bool is_fatal = c->target.chips ? refusers != 0 : refusers == chips;
    if (!is_fatal && !obstacle.record.overridden)
        obstacle.record = mil_record_of(&timeless, MIL_FORM_returned_input);
    obstacle.tensor = output->variable;
    obstacle.span = output->span;
    obstacle.severity = is_fatal ? MIL_ERROR : MIL_WARNING;
    bool is_refused = obstacle.record.stated[MIL_SUPPORT_REFUSED];
    const char *where = mil_where_stated(c->arena, &c->target, MIL_FORM_returned_input,
                                         is_refused ? MIL_SUPPORT_REFUSED : MIL_SUPPORT_WRONG);
    mil_yield_remark(c, obstacle, MIL_NAME " is both an input and an output; %s on %s",
                     output->variable->name->text,
                     is_refused ? "such a model does not load" : "it may come back as zeros",
                     where ? where : "the ANE");
}

void mil_find_input_is_output(mil_rule_context *c) {
    for (uint32_t i = 0; !c->function->broken && i < c->block->output_count; i++) {
        const mil_operand *output = &c->block->outputs[i];
        if (!output->variable->op && output->variable->type)
            yield_returned_input(c, output);
    }
}
