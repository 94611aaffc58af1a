#include "model/protobuf/lowering/classify.h"

static bool is_result_of(const mil_op *op, const mil_symbol *name) {
    return name == op->results[0].name || name == op->results[1].name;
}

// The label gives its place among the outputs to the probabilities.
static void return_probabilities(mil_protobuf_decoder *decoder, mil_block *block,
                                 const mil_op *classify, mil_operand probabilities) {
    mil_operand *outputs = MIL_NEW(decoder->arena, mil_operand, block->output_count);
    uint32_t count = 0;
    bool is_returned = false;
    for (uint32_t i = 0; i < block->output_count; i++) {
        const mil_symbol *name = block->outputs[i].variable->name;
        if (!is_result_of(classify, name) && name != probabilities.variable->name) {
            outputs[count++] = block->outputs[i];
        } else if (!is_returned && name != classify->results[1].name) {
            outputs[count++] = probabilities;
            is_returned = true;
        }
    }
    block->outputs = outputs;
    block->output_count = count;
}

const mil_op *mil_drop_classify(mil_protobuf_decoder *decoder, mil_block *block) {
    const mil_op *last = block->op_count ? block->ops[block->op_count - 1] : NULL;
    if (!last || !mil_op_is(last, "classify") || last->result_count != 2)
        return NULL;
    const mil_argument *probabilities = mil_argument_named(last, "probabilities");
    if (!probabilities || !probabilities->operands->variable)
        return NULL;
    return_probabilities(decoder, block, last, *probabilities->operands);
    block->op_count--;
    return last;
}

const mil_classifier *mil_dropped_classifier(mil_arena *arena, const mil_op *op) {
    const mil_argument *classes = mil_argument_named(op, "classes");
    if (!classes)
        return NULL;
    return mil_classifier_new(arena, op->results[0].name,
                              mil_argument_named(op, "probabilities")->operands->variable->name,
                              classes->operands->value);
}
