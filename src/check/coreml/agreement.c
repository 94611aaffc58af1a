// A package's description against its program.
#include "ast/printer.h"
#include "check/coreml/rules.h"

const mil_target_rule mil_rule_port_mismatch = {
    {
        .id = "coreml/port-mismatch",
        .severity = MIL_ERROR,
        .summary = "a package's description disagrees with its program",
        .reason = "A package gives each port twice, and editing only the description makes them "
                  "disagree. "
                  "Another number of inputs, or another fixed size, is an error, since Core ML's "
                  "message is on record. Another name, type or rank is a warning.",
        .evidence = "Core ML's messages \"Model and main function must have same number of inputs "
                    "and states\" and, in github.com/apple/coremltools/issues/2049, \"has a "
                    "different shape than its corresponding return value to main\".",
    },
    .fix = "convert again with the inputs and outputs that you want; to rename one, use "
           "ct.utils.rename_feature",
};

const mil_target_rule mil_rule_classifier = {
    {
        .id = "coreml/classifier",
        .severity = MIL_ERROR,
        .summary = "a classifier's probabilities must have a fixed shape",
        .reason = "coremltools converts such a model, and Core ML refuses it at every shape. A "
                  "package that names a label which is none of its outputs gets a warning.",
        .evidence = "github.com/apple/coremltools/issues/2764 and "
                    "github.com/apple/coremltools/pull/2793.",
    },
    .fix = "fix the batch at 1, or return the probabilities and choose the label in the app",
    .source_fix =
        "fix the batch at 1, or convert without classifier_config and choose the label in "
        "the app",
};

// An image's two sizes are the last of its tensor.
static bool has_other_size(mil_sizes described, const mil_type *type) {
    for (uint32_t back = 1; back <= described.rank && back <= type->rank; back++) {
        int64_t size = described.sizes[described.rank - back], own = type->dims[type->rank - back];
        if (size > 0 && own >= 0 && size != own)
            return true;
    }
    return false;
}

static void compare_port(mil_coreml_context *c) {
    const mil_model_feature *feature = c->port->feature;
    const mil_type *type = mil_port_tensor(c->port->type);
    if (!type || !mil_type_has_rank(type))
        return;
    bool is_image = feature->kind == MIL_HOLDS_IMAGE;
    bool has_same_rank = is_image || feature->shape.rank == type->rank;
    if (!is_image && feature->has_dtype && feature->dtype != type->dtype)
        mil_yield_port_failure(c, (mil_obstacle){.severity = MIL_WARNING},
                               "is %s, but is described as %s", mil_dtype_name(type->dtype),
                               mil_dtype_name(feature->dtype));
    else if (!feature->flexibility && feature->shape.rank && type->rank &&
             (!has_same_rank || has_other_size(feature->shape, type)))
        mil_yield_port_failure(
            c, (mil_obstacle){.severity = has_same_rank ? MIL_ERROR : MIL_WARNING},
            "has the shape %s, but is described as %s%s",
            mil_dims_string(c->arena, type->dims, type->rank), is_image ? "an image of " : "",
            mil_dims_string(c->arena, feature->shape.sizes, feature->shape.rank));
}

static bool stands_for_tensor(const mil_model_feature *feature) {
    return feature->kind == MIL_HOLDS_ARRAY || feature->kind == MIL_HOLDS_IMAGE ||
           feature->kind == MIL_HOLDS_STATE;
}

void mil_find_port_mismatch(mil_coreml_context *c) {
    if (!c->presented->is_described || !c->function)
        return;
    size_t described =
        c->presented->interface->inputs.count + c->presented->interface->states.count;
    if (described != c->function->input_count) {
        mil_yield_failure(c, (mil_obstacle){0},
                          "the function has %u input%s, states included, and its description %zu",
                          c->function->input_count, mil_plural(c->function->input_count),
                          described);
        return;
    }
    for (size_t i = 0; i < c->presented->ports.count; i++) {
        c->port = &c->presented->ports.items[i];
        if (!stands_for_tensor(c->port->feature) || !c->port->feature->name.length)
            continue;
        if (c->port->span.end)
            compare_port(c);
        else
            mil_yield_port_failure(c, (mil_obstacle){.severity = MIL_WARNING},
                                   "is not among those of the function");
    }
    c->port = NULL;
}

static void find_flexible_probabilities(mil_coreml_context *c, const mil_operand *probabilities) {
    const mil_type *type = probabilities ? mil_operand_type(probabilities) : NULL;
    if (mil_type_is_tensor(type) && mil_type_elements(type) == MIL_DIM_UNKNOWN)
        mil_yield_failure(
            c,
            (mil_obstacle){.span = probabilities->span,
                           .coreml_reason =
                               "Classifier probabilities must have a fully known shape"},
            "a classifier's probabilities have the shape %s, so Core ML will not load it",
            mil_dims_string(c->arena, type->dims, type->rank));
}

// Apple's compiler takes `classify` out, and returns the probabilities in its place: they are the
// output that the description does not name.
static void find_described_classifier(mil_coreml_context *c) {
    const mil_interface *interface = c->presented->interface;
    mil_symbols described = {.arena = c->arena};
    for (size_t i = 0; i < interface->outputs.count; i++)
        mil_intern(&described, interface->outputs.items[i].name);
    if (!mil_symbol_find(&described, interface->label))
        mil_yield_failure(c,
                          (mil_obstacle){.severity = MIL_WARNING,
                                         .source_fix = "set predictedFeatureName to an output"},
                          "the classifier's label, `%s`, is none of its outputs",
                          mil_excerpt(c->arena, interface->label));
    const mil_block *block = mil_function_block(c->function);
    for (uint32_t i = 0; i < block->output_count; i++)
        if (!mil_symbol_find(&described, mil_symbol_text(block->outputs[i].variable->name)))
            find_flexible_probabilities(c, &block->outputs[i]);
}

void mil_find_classifier(mil_coreml_context *c) {
    if (!c->function)
        return;
    if (c->presented->interface->label.length)
        find_described_classifier(c);
    for (uint32_t i = 0; i < c->function->op_count; i++)
        if (mil_op_kind_of(c->function->ops[i]) == MIL_OP_classify)
            find_flexible_probabilities(c,
                                        mil_op_operand(c->function->ops[i], MIL_ARG_probabilities));
}
