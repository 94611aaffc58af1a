// Inputs whose shapes vary, and the ops that fail on them.
#include "ast/printer.h"
#include "check/coreml/rules.h"

#define CONVERTER MIL_COREMLTOOLS "coremltools/converters/_converters_entry.py"

const mil_target_rule mil_rule_default_shape = {
    {
        .id = "coreml/default-shape",
        .severity = MIL_ERROR,
        .summary = "a flexible feature's default shape is not one that it allows",
        .reason = "In a package, the default must be in the list or within the ranges. A list "
                  "cannot be empty or hold a scalar, and no range can end before it starts.",
        .evidence = MIL_APPLE_VALIDATOR ".",
    },
    .fix = "convert again with ct.EnumeratedShapes or ct.RangeDim, and a default that they allow",
};

const mil_target_rule mil_rule_mixed_flexibility = {
    {
        .id = "coreml/mixed-flexibility",
        .severity = MIL_ERROR,
        .summary = "one input has enumerated shapes, and another a range",
        .reason = "Core ML throws an exception that ends the process. A function with a state, a "
                  "ranged input and a fixed one gets a warning: in one report Core ML took the "
                  "fixed input for enumerated, and threw the same.",
        .evidence = "github.com/apple/coremltools/issues/2548.",
    },
    .fix = "enumerate the shapes of every flexible input, or give each a range",
    .coreml_reason = "A model doesn't allow a mixture of enumerated and range shape flexibility",
};

const mil_target_rule mil_rule_enumerated_inputs = {
    {
        .id = "coreml/enumerated-inputs",
        .severity = MIL_WARNING,
        .summary = "several inputs have enumerated shapes, in a way that coremltools refuses",
        .reason = "Before ios18 only one input may have them. From then on Core ML pairs the lists "
                  "by position, so they must be equally long. Apple's validator checks neither.",
        .evidence = CONVERTER ", and github.com/apple/coremltools/issues/2271.",
    },
    .fix = "target ios18, and list as many shapes for one input as for another",
};

const mil_target_rule mil_rule_shape_count = {
    {
        .id = "coreml/shape-count",
        .severity = MIL_WARNING,
        .summary = "an input has more enumerated shapes than Apple's guide allows",
        .reason = "Apple's validator does not count them, and the one failure on record is older "
                  "than ML Programs.",
    },
    .constructs = {MIL_LIMIT_enumerated_shapes},
    .fix = "keep fewer shapes, and pad each input to the next",
    .reporting = MIL_REPORT_FIRST,
};

const mil_target_rule mil_rule_unbounded_range = {
    {
        .id = "coreml/unbounded-range",
        .severity = MIL_WARNING,
        .summary = "a range has no upper bound",
        .reason = "coremltools refuses this for an ML Program. Apple's validator lets it through.",
        .evidence = CONVERTER ".",
    },
    .fix = "give the range an upper bound",
    .source_fix = "give ct.RangeDim an upper_bound",
};

const mil_target_rule mil_rule_select_broadcast = {
    {
        .id = "coreml/select-broadcast",
        .severity = MIL_WARNING,
        .summary = "`select` broadcasts over an axis of unknown size",
        .reason =
            "In one report, Core ML could build no plan that included the ANE for such a "
            "model with ranged inputs. `masked_fill` on attention scores is the usual source.",
    },
    .constructs = {MIL_FORM_broadcasting_select},
    .fix = "bring all three operands to the shape of the result first",
    .source_fix =
        "add the mask to the scores in place of masked_fill, or convert with fixed shapes",
    .reporting = MIL_REPORT_FIRST_ON_COREML,
};

const mil_target_rule mil_rule_flexible_crop = {
    {
        .id = "coreml/flexible-crop",
        .severity = MIL_WARNING,
        .summary = "`crop_resize` of an image of unknown size may fail",
        .reason = "Apple's own test of it is marked as failing to work out the shapes. The bug may "
                  "since have been fixed.",
        .evidence = "rdar://128585772, in " MIL_APPLE_OP_TESTS ".",
    },
    .fix = "give the image a fixed shape",
};

static bool allows_default(const mil_model_feature *feature) {
    mil_sizes shape = feature->shape;
    bool is_image = feature->kind == MIL_HOLDS_IMAGE;
    if (is_image ? shape.sizes[0] <= 0 || shape.sizes[1] <= 0 : !shape.rank)
        return true;
    for (size_t i = 0; i < feature->choices.count; i++)
        if (mil_sizes_equal(feature->choices.items[i], shape))
            return true;
    if (feature->flexibility == MIL_ENUMERATED || feature->ranges.count != shape.rank)
        return false;
    for (uint32_t axis = 0; axis < shape.rank; axis++) {
        mil_size_range range = feature->ranges.items[axis];
        if (shape.sizes[axis] < range.low || (range.high >= 0 && shape.sizes[axis] > range.high))
            return false;
    }
    return true;
}

// NULL if the feature allows some shape.
static const char *emptiness(const mil_model_feature *feature) {
    if (feature->flexibility == MIL_ENUMERATED && !feature->choices.count)
        return "an empty list of shapes";
    for (size_t i = 0; i < feature->choices.count; i++)
        if (!feature->choices.items[i].rank)
            return "a shape without axes in its list";
    for (size_t i = 0; i < feature->ranges.count; i++)
        if (feature->ranges.items[i].high > 0 &&
            feature->ranges.items[i].low > feature->ranges.items[i].high)
            return "a range that ends before it starts";
    return NULL;
}

// In text, `mil/flexible-shapes` looks at these.
void mil_find_default_shape(mil_coreml_context *c) {
    const mil_model_feature *feature = c->port->feature;
    if (!c->presented->is_described || !feature->flexibility || feature->kind == MIL_HOLDS_STATE)
        return;
    const char *empty = emptiness(feature);
    if (empty)
        mil_yield_port_failure(c, (mil_obstacle){0}, "has %s", empty);
    else if (!allows_default(feature))
        mil_yield_port_failure(c, (mil_obstacle){0}, "has the default shape %s, which is not %s",
                               mil_dims_string(c->arena, feature->shape.sizes, feature->shape.rank),
                               feature->flexibility == MIL_RANGED ? "within its ranges"
                                                                  : "in its list");
}

// A list of one shape, or ranges of one size each, leave an input fixed.
static mil_flexibility flexibility_of(const mil_model_feature *feature) {
    for (size_t i = 1; i < feature->choices.count; i++)
        if (!mil_sizes_equal(feature->choices.items[i], feature->choices.items[0]))
            return MIL_ENUMERATED;
    for (size_t i = 0; i < feature->ranges.count; i++)
        if (feature->ranges.items[i].low != feature->ranges.items[i].high)
            return MIL_RANGED;
    return MIL_FIXED;
}

// The next such input after `port`, or from the first if that is NULL. NULL if there is none.
static const mil_bound_feature *next_input(const mil_presentation *presented,
                                           const mil_bound_feature *port,
                                           mil_flexibility flexibility) {
    size_t i = port ? (size_t)(port - presented->ports.items) + 1 : 0;
    for (; i < presented->interface->inputs.count; i++) {
        port = &presented->ports.items[i];
        if (port->feature->kind != MIL_HOLDS_STATE && flexibility_of(port->feature) == flexibility)
            return port;
    }
    return NULL;
}

void mil_find_mixed_flexibility(mil_coreml_context *c) {
    const mil_bound_feature *ranged = next_input(c->presented, NULL, MIL_RANGED);
    if (!ranged || !c->function)
        return;
    const mil_bound_feature *enumerated = next_input(c->presented, NULL, MIL_ENUMERATED);
    const mil_bound_feature *fixed = next_input(c->presented, NULL, MIL_FIXED);
    if (enumerated)
        mil_yield_failure(c, (mil_obstacle){.span = enumerated->span},
                          "%s has enumerated shapes and %s a range, so Core ML will not load it",
                          mil_port_text(c->arena, enumerated), mil_port_text(c->arena, ranged));
    else if (fixed && c->presented->interface->states.count)
        mil_yield_failure(
            c,
            (mil_obstacle){.span = fixed->span,
                           .severity = MIL_WARNING,
                           .fix = "if the model crashes, give this input a range too"},
            "%s is fixed and %s has a range, which is reported to crash a model "
            "with a state",
            mil_port_text(c->arena, fixed), mil_port_text(c->arena, ranged));
}

void mil_find_enumerated_inputs(mil_coreml_context *c) {
    const mil_bound_feature *first =
        c->function ? next_input(c->presented, NULL, MIL_ENUMERATED) : NULL;
    for (const mil_bound_feature *port = first;
         port && (port = next_input(c->presented, port, MIL_ENUMERATED));) {
        mil_obstacle failure = {.span = port->span};
        size_t count = port->feature->choices.count, expected = first->feature->choices.count;
        if (mil_predates(c, MIL_IOS18))
            mil_yield_failure(c, failure, "%s is a second with enumerated shapes, which %s",
                              mil_port_text(c->arena, port), mil_needs_text(c, MIL_IOS18));
        else if (count != expected)
            mil_yield_failure(c, failure, "%s has %zu shapes and %s %zu, but Core ML pairs them",
                              mil_port_text(c->arena, port), count, mil_port_text(c->arena, first),
                              expected);
        else
            continue;
        return;
    }
}

void mil_find_shape_count(mil_coreml_context *c) {
    size_t count = c->port->feature->choices.count;
    mil_obstacle failure = {.magnitude = {"shapes", (double)count}};
    if (c->function && c->port->role == MIL_AS_INPUT &&
        mil_where_reported(c, &failure, MIL_LIMIT_enumerated_shapes, (int64_t)count))
        mil_yield_port_failure(c, failure, "has %zu shapes, and may fail with more than %lld",
                               count, (long long)mil_limit_to_quote(&c->target, &failure.record));
}

void mil_find_unbounded_range(mil_coreml_context *c) {
    const mil_model_feature *feature = c->port->feature;
    for (size_t axis = 0; c->function && axis < feature->ranges.count; axis++) {
        if (c->port->role == MIL_AS_INPUT && feature->ranges.items[axis].high < 0) {
            mil_yield_port_failure(c, (mil_obstacle){0},
                                   "has a range without an upper bound, which coremltools refuses "
                                   "in an ML Program");
            return;
        }
    }
}

static bool is_spread_over_unknown(const mil_type *operand, const mil_type *result) {
    for (uint32_t back = 1; operand && back <= result->rank; back++)
        if (result->dims[result->rank - back] == MIL_DIM_UNKNOWN &&
            (back > operand->rank || operand->dims[operand->rank - back] == 1))
            return true;
    return false;
}

void mil_find_select_broadcast(mil_coreml_context *c) {
    static const mil_parameter_name operands[] = {MIL_ARG_cond, MIL_ARG_a, MIL_ARG_b};
    const mil_type *result = mil_tensor_result(c->op);
    if (!result || !c->function->flexible || !c->function->flexible->ranges.count)
        return;
    for (size_t i = 0; i < MIL_COUNT(operands); i++) {
        if (!is_spread_over_unknown(mil_tensor_argument(c->op, operands[i]), result))
            continue;
        mil_obstacle failure = {0};
        const char *where = mil_where_reported(c, &failure, MIL_FORM_broadcasting_select, 0);
        if (where)
            mil_yield_failure(c, failure,
                              "this `select` spreads `%s` over an axis of unknown size, and is "
                              "reported to fail to load for the ANE%s",
                              mil_parameter_text(operands[i]), where);
        return;
    }
}

void mil_find_flexible_crop(mil_coreml_context *c) {
    const mil_type *image = mil_tensor_argument(c->op, MIL_ARG_x);
    if (image && mil_type_elements(image) == MIL_DIM_UNKNOWN)
        mil_yield_failure(c, (mil_obstacle){0},
                          "`crop_resize` of the shape %s fails in Apple's own tests",
                          mil_dims_string(c->arena, image->dims, image->rank));
}
