// Rules on a model as a whole.
#include "base/hash.h"
#include "check/coreml/rules.h"

const mil_target_rule mil_rule_specification = {
    {
        .id = "coreml/specification",
        .severity = MIL_ERROR,
        .summary = "a package's specification version is missing, or does not fit it",
        .reason = "Core ML reads the version before all else, and refuses a model without one. It "
                  "also refuses an ML Program that is marked as updatable. A version older than "
                  "the program's opset is a warning: coremltools never writes one, and it lets an "
                  "older release try to load the model.",
        .evidence = "validateGeneric, in " MIL_COREMLTOOLS "mlmodel/src/Model.cpp.",
    },
    .fix = "convert the model again, and leave specificationVersion and isUpdatable as they come",
};

const mil_target_rule mil_rule_function_list = {
    {
        .id = "coreml/functions",
        .severity = MIL_ERROR,
        .summary = "a package does not list its functions as Core ML requires",
        .reason = "A description either gives the ports of `main`, or lists functions with their "
                  "ports and names one as the default. The second form came with ios18, and is "
                  "not for pipelines.",
        .evidence = MIL_APPLE_VALIDATOR ".",
    },
    .fix = "save the model with ct.utils.save_multifunction, and name a default function",
};

const mil_target_rule mil_rule_weight_size = {
    {
        .id = "coreml/weight-size",
        .severity = MIL_WARNING,
        .summary = "a function has more weights than devices are reported to load on the ANE",
        .reason = "Core ML then gives the whole function to the GPU or CPU silently, and an "
                  "iPhone may kill the app while it loads. A Mac allows more. Compressed weights "
                  "count at their stored size.",
    },
    .constructs = {MIL_LIMIT_weight_bytes},
    .fix = "split the model into parts, or compress its weights",
};

void mil_find_specification(mil_coreml_context *c) {
    const mil_description *model = c->model;
    if (!model->specification) {
        mil_yield_failure(c, (mil_obstacle){0}, "the %s has no specification version",
                          model->is_pipeline ? "pipeline" : "model");
        return;
    }
    if (model->is_pipeline)
        return;
    if (model->is_updatable)
        mil_yield_failure(c, (mil_obstacle){0}, "an ML Program cannot be marked as updatable");
    for (size_t i = 0; i < c->program->functions.count; i++) {
        const mil_function *function = &c->program->functions.items[i];
        int32_t needed = mil_specification_of(function->bodies[0].opset);
        if (model->specification >= needed)
            continue;
        mil_yield_failure(c, (mil_obstacle){.span = function->name_span, .severity = MIL_WARNING},
                          "the model has specification %d, but its opset needs at least %d",
                          model->specification, needed);
        return;
    }
}

static bool is_empty(const mil_interface *interface) {
    return !interface->inputs.count && !interface->outputs.count && !interface->states.count &&
           !interface->label.length && !interface->probabilities.length;
}

static void find_missing_functions(mil_coreml_context *c, const mil_interface *offered,
                                   size_t count) {
    mil_symbols defined = {.arena = c->arena};
    for (size_t i = 0; i < c->program->functions.count; i++)
        mil_intern(&defined, mil_symbol_text(c->program->functions.items[i].name));
    for (size_t i = 0; i < count; i++)
        if (!mil_symbol_find(&defined, offered[i].name))
            mil_yield_failure(c, (mil_obstacle){.severity = MIL_WARNING},
                              "the description is of a function `%s`, which the program lacks",
                              mil_excerpt(c->arena, offered[i].name));
}

void mil_find_function_list(mil_coreml_context *c) {
    const mil_description *model = c->model;
    if (!mil_lists_functions(model)) {
        find_missing_functions(c, &model->whole, !model->is_pipeline);
        return;
    }
    int32_t needed = mil_specification_of(MIL_IOS18);
    if (model->is_pipeline)
        mil_yield_failure(c, (mil_obstacle){0}, "a pipeline cannot list functions");
    else if (model->specification < needed)
        mil_yield_failure(c, (mil_obstacle){0},
                          "a list of functions needs specification %d, and the model has %d",
                          needed, model->specification);
    else if (!is_empty(&model->whole))
        mil_yield_failure(c, (mil_obstacle){0},
                          "the description lists functions, and also has ports outside them");
    else if (!mil_symbol_find(&model->function_names, model->default_function))
        mil_yield_failure(c, (mil_obstacle){0}, "the default function, `%s`, is not in the list",
                          mil_excerpt(c->arena, model->default_function));
    else
        find_missing_functions(c, model->functions.items, model->functions.count);
}

typedef struct {
    mil_arena *arena;
    mil_table seen; // blobs
    double bytes;
} weight_total;

static void add_weight(weight_total *total, const mil_value *value) {
    if (!value || value->form != MIL_VALUE_BLOB)
        return;
    const mil_blob *blob = value->blob, *known;
    uint32_t hash = (uint32_t)mil_hash_word(mil_hash_pointer(blob->path), blob->offset);
    for (size_t at = hash; (known = mil_table_next(&total->seen, hash, &at));)
        if (known->path == blob->path && known->offset == blob->offset)
            return;
    mil_table_add(total->arena, &total->seen, hash, (void *)blob);
    total->bytes += (double)mil_type_elements(blob->type) * mil_dtype_bits(blob->type->dtype) / 8;
}

void mil_find_weight_size(mil_coreml_context *c) {
    weight_total total = {c->arena};
    for (uint32_t i = 0; i < c->function->op_count; i++) {
        const mil_op *op = c->function->ops[i];
        for (uint32_t j = 0; j < op->attributes.count; j++)
            add_weight(&total, &op->attributes.items[j].value);
        for (uint32_t j = 0; j < op->argument_count; j++)
            add_weight(&total, op->arguments[j].operands->value);
    }
    mil_obstacle failure = {.magnitude = {"bytes", total.bytes}};
    int64_t bytes = total.bytes < 0x1p62 ? (int64_t)total.bytes : INT64_MAX;
    if (!mil_where_reported(c, &failure, MIL_LIMIT_weight_bytes, bytes))
        return;
    mil_buffer sizes = {.arena = c->arena};
    mil_put_decimal(&sizes, total.bytes / 1e9, 3);
    mil_put(&sizes, " GB of weights; past ");
    mil_put_decimal(&sizes, (double)mil_limit_to_quote(&c->target, &failure.record) / 1e9, 3);
    mil_yield_failure(c, failure,
                      "the function has %s GB, whole models are reported to leave the ANE, and an "
                      "iPhone may fail to load them",
                      mil_buffer_string(&sizes));
}
