#include "model/protobuf/raising/classify.h"

static const mil_variable *result_named(const mil_block *block, const mil_symbol *name) {
    for (uint32_t i = block->op_count; i--;)
        for (uint32_t r = 0; r < block->ops[i]->result_count; r++)
            if (block->ops[i]->results[r].name == name)
                return &block->ops[i]->results[r];
    return NULL;
}

// First those of the original that are still there, in its order; then the new ones.
static void restore_outputs(mil_protobuf_decoder *decoder, mil_block *block,
                            const mil_block *original, const mil_symbol *scores) {
    const mil_op *classify = original->ops[original->op_count - 1];
    mil_symbols unplaced = {.arena = decoder->arena}; // each means its variable
    for (uint32_t i = 0; i < block->output_count + classify->result_count; i++) {
        const mil_variable *output = i < block->output_count
                                         ? block->outputs[i].variable
                                         : &classify->results[i - block->output_count];
        mil_intern(&unplaced, mil_symbol_text(output->name))->meaning = (void *)output;
    }
    uint32_t candidates = original->output_count + block->output_count, count = 0;
    mil_operand *outputs = MIL_NEW(decoder->arena, mil_operand, candidates);
    for (uint32_t i = 0; i < candidates; i++) {
        bool is_new = i >= original->output_count;
        const mil_symbol *name =
            (is_new ? block->outputs[i - original->output_count] : original->outputs[i])
                .variable->name;
        mil_symbol *entry = mil_intern(&unplaced, mil_symbol_text(name));
        if (entry->meaning && !(is_new && name == scores))
            outputs[count++].variable = entry->meaning;
        entry->meaning = NULL;
    }
    block->outputs = outputs;
    block->output_count = count;
}

void mil_restore_classify(mil_protobuf_decoder *decoder, mil_block *block,
                          const mil_block *original) {
    const mil_op *classify = original->ops[original->op_count - 1];
    const mil_symbol *name =
        mil_argument_named(classify, "probabilities")->operands->variable->name;
    const mil_variable *scores = result_named(block, name), *before = result_named(original, name);
    if (scores ? before && !mil_type_equal(scores->type, before->type) : before != NULL)
        mil_wire_fail(decoder->wire, "the classifier reads `%s`, which is gone or has another type",
                      name->text);
    for (uint32_t i = 0; i < classify->result_count; i++)
        if (result_named(block, classify->results[i].name))
            mil_wire_fail(decoder->wire, "the name `%s` is needed for a result of the classifier",
                          classify->results[i].name->text);
    const mil_op **ops = MIL_NEW(decoder->arena, const mil_op *, block->op_count + 1);
    for (uint32_t i = 0; i < block->op_count; i++)
        ops[i] = block->ops[i];
    ops[block->op_count++] = classify;
    block->ops = ops;
    restore_outputs(decoder, block, original, name);
}

static mil_variable *new_variable(mil_protobuf_decoder *decoder, mil_text name) {
    mil_variable variable = {mil_protobuf_name(decoder, name)};
    return mil_arena_copy(decoder->arena, &variable, 1, sizeof variable);
}

static mil_value classes_of(mil_protobuf_decoder *decoder, const mil_classifier *classifier,
                            const mil_type *label) {
    mil_buffer literal = {.arena = decoder->arena};
    for (size_t i = 0; i < classifier->classes.count; i++) {
        mil_put(&literal, i ? ", " : "[");
        if (classifier->has_numbers)
            mil_put(&literal, classifier->classes.items[i]);
        else
            mil_protobuf_put_string(&literal, mil_text_of(classifier->classes.items[i]));
    }
    mil_put_char(&literal, ']');
    mil_type list = {.kind = MIL_TYPE_LIST,
                     .members = &label,
                     .member_count = 1,
                     .length = (int64_t)classifier->classes.count};
    return mil_literal_value(mil_type_intern(&decoder->program.types, &list),
                             mil_buffer_string(&literal));
}

static const mil_op *new_classify(mil_protobuf_decoder *decoder, const mil_classifier *classifier,
                                  mil_text probabilities) {
    mil_arena *arena = decoder->arena;
    mil_types *types = &decoder->program.types;
    const mil_type *label =
        mil_tensor_type(types, classifier->has_numbers ? MIL_INT64 : MIL_STRING, 0, NULL);
    mil_op *op = mil_new_protobuf_op(arena, (mil_text){0});
    mil_variable results[] = {
        {mil_protobuf_name(decoder, mil_text_of(classifier->label)), label, op},
        {mil_protobuf_name(decoder, probabilities),
         mil_pair_type(types, MIL_TYPE_DICT, label, mil_tensor_type(types, MIL_FP64, 0, NULL)), op},
    };
    mil_value classes = classes_of(decoder, classifier, label);
    mil_operand *operands = MIL_NEW(arena, mil_operand, 2);
    operands[0].value = mil_arena_copy(arena, &classes, 1, sizeof classes);
    operands[1].variable = new_variable(decoder, mil_text_of(classifier->scores));
    mil_argument arguments[] = {
        {mil_protobuf_name(decoder, mil_text_of("classes")), &operands[0], 1},
        {mil_protobuf_name(decoder, mil_text_of("probabilities")), &operands[1], 1},
    };
    *op = (mil_op){
        .name = mil_protobuf_name(decoder, mil_text_of("classify")),
        .results = mil_arena_copy(arena, results, MIL_COUNT(results), sizeof *results),
        .arguments = mil_arena_copy(arena, arguments, MIL_COUNT(arguments), sizeof *arguments),
        .result_count = MIL_COUNT(results),
        .argument_count = MIL_COUNT(arguments),
    };
    return op;
}

const mil_block *mil_classifying_block(mil_protobuf_decoder *decoder,
                                       const mil_classifier *classifier,
                                       const mil_model_features *outputs) {
    mil_arena *arena = decoder->arena;
    mil_operand *returned = MIL_NEW(arena, mil_operand, outputs->count);
    mil_text probabilities = mil_text_of(mil_arena_printf(arena, "%s_probs", classifier->label));
    for (size_t i = 0; i < outputs->count; i++) {
        returned[i].variable = new_variable(decoder, outputs->items[i].name);
        if (outputs->items[i].kind == MIL_HOLDS_DICT)
            probabilities = outputs->items[i].name;
    }
    const mil_op **ops = MIL_NEW(arena, const mil_op *, 1);
    *ops = new_classify(decoder, classifier, probabilities);
    mil_block block = {
        .ops = ops, .op_count = 1, .outputs = returned, .output_count = (uint32_t)outputs->count};
    return mil_arena_copy(arena, &block, 1, sizeof block);
}
