#include "model/protobuf/raising/raising.h"

#include "ast/flexible.h"
#include "ast/printer.h"
#include "model/blob_data.h"
#include "model/protobuf/lowering/lowering.h"
#include "model/protobuf/lowering/operands.h"
#include "model/protobuf/raising/names.h"
#include "model/protobuf/value.h"
#include "ops/query.h"

typedef MIL_VECTOR(const mil_op *) op_list;

// While a constant is in scope, the decoder's symbol for its name has its raised op as meaning.
typedef struct {
    mil_protobuf_decoder *decoder;
    mil_arena *arena;
    const mil_program *program;
    mil_blob_reader blobs;
    size_t hoisted;
    // Of the function at hand.
    const mil_body *body;
    mil_symbol **names;
    const mil_variable **variables; // the raised ones, by index
} raiser;

static mil_block raise_block(raiser *r, const mil_block *block, const mil_block *original);

static mil_symbol *symbol(const raiser *r, const char *name) {
    return mil_intern(&r->decoder->program.symbols, mil_text_of(name));
}

// Values

// Before ios18, coremltools stores only these types in a weight file.
static bool can_be_stored(const raiser *r, mil_dtype dtype) {
    return r->body->opset >= MIL_IOS18 || dtype == MIL_FP16 || dtype == MIL_FP32 ||
           dtype == MIL_INT8 || dtype == MIL_UINT8;
}

static const mil_value *raise_value(raiser *r, const mil_value *value, const mil_value *original) {
    if (value->form != MIL_VALUE_BLOB || can_be_stored(r, value->type->dtype) ||
        (original && mil_prints_alike(r->decoder, value, original)))
        return value;
    mil_text bytes;
    const char *fault = mil_read_blob(&r->blobs, value->blob, &bytes);
    if (fault) {
        mil_wire_fail(r->decoder->wire, "%s", fault);
        return value;
    }
    mil_value immediate = {
        .type = value->type, .bytes = (const uint8_t *)bytes.data, .form = MIL_VALUE_BYTES};
    return mil_arena_copy(r->arena, &immediate, 1, sizeof immediate);
}

static void add_name_attribute(const raiser *r, mil_op *op) {
    const mil_type *string = mil_tensor_type(&r->decoder->program.types, MIL_STRING, 0, NULL);
    const mil_symbol *name = op->result_count ? op->results[0].name : op->name;
    mil_add_attribute(r->decoder, &op->attributes, "name",
                      mil_literal_value(string, mil_arena_printf(r->arena, "\"%s\"", name->text)));
}

// Operands

// coremltools finds a BLOBFILE only in a `const` or a `constexpr_` op.
static const mil_variable *hoist_blob(raiser *r, const mil_value *blob, op_list *ops) {
    mil_text name;
    do
        name = mil_text_of(mil_arena_printf(r->arena, "weight_%zu", r->hoisted++));
    while (mil_symbol_find(&r->program->symbols, name) ||
           mil_symbol_find(&r->decoder->program.symbols, name));
    mil_op *op = mil_new_protobuf_op(r->arena, (mil_text){0});
    mil_variable result = {symbol(r, name.data), blob->type, op};
    *op = (mil_op){.name = symbol(r, "const"),
                   .results = mil_arena_copy(r->arena, &result, 1, sizeof result),
                   .result_count = 1};
    add_name_attribute(r, op);
    mil_add_attribute(r->decoder, &op->attributes, "val", *blob);
    MIL_PUSH(r->arena, *ops, op);
    return op->results;
}

// The constant that the original named, if it is in scope and still has the value.
static const mil_variable *constant_for(const raiser *r, const mil_value *value,
                                        const mil_operand *original) {
    const mil_op *constant =
        original && original->variable ? original->variable->name->meaning : NULL;
    return constant && mil_prints_alike(r->decoder, value,
                                        mil_attribute_named(constant->attributes, "val"))
               ? constant->results
               : NULL;
}

// coremltools writes these inline, since Core ML does not look for them in a `const`.
static bool must_be_inline(const mil_op *op, const mil_argument *argument) {
    mil_parameter_name name = argument->name->parameter;
    if (mil_op_kind_of(op) == MIL_OP_classify)
        return name == MIL_ARG_classes;
    return mil_op_kind_of(op) == MIL_OP_reshape_like &&
           (name == MIL_ARG_begins || name == MIL_ARG_ends || name == MIL_ARG_end_masks);
}

static mil_operand raise_operand(raiser *r, const mil_op *op, const mil_argument *argument,
                                 const mil_operand *operand, const mil_operand *original,
                                 op_list *ops) {
    if (operand->variable) {
        const mil_value *constant = mil_operand_constant(operand);
        if (!original && constant && constant->form == MIL_VALUE_INLINE &&
            must_be_inline(op, argument))
            return (mil_operand){.value = constant};
        return (mil_operand){.variable = r->variables[operand->variable->index]};
    }
    const mil_value *was = original ? original->value : NULL;
    const mil_value *value = raise_value(r, operand->value, was);
    const mil_variable *named =
        mil_is_constexpr(op) ? constant_for(r, value, original)
        : value->form == MIL_VALUE_BLOB && !(was && mil_prints_alike(r->decoder, value, was))
            ? hoist_blob(r, value, ops)
            : NULL;
    return named ? (mil_operand){.variable = named} : (mil_operand){.value = value};
}

static bool is_added_to_resample(const mil_op *op, const mil_argument *argument) {
    mil_text string;
    if (mil_op_kind_of(op) != MIL_OP_resample ||
        !mil_value_string(mil_operand_constant(argument->operands), &string))
        return false;
    for (size_t i = 0; i < MIL_COUNT(mil_resample_additions); i++)
        if (strcmp(argument->name->text, mil_resample_additions[i][0]) == 0)
            return mil_text_is(string, mil_resample_additions[i][1]);
    return false;
}

static void raise_arguments(raiser *r, mil_op *raised, const mil_op *op, const mil_op *original,
                            op_list *ops) {
    mil_argument *arguments = MIL_NEW(r->arena, mil_argument, op->argument_count);
    raised->arguments = arguments;
    for (uint32_t a = 0; a < op->argument_count; a++) {
        const mil_argument *argument = &op->arguments[a];
        const mil_argument *was = mil_argument_named(original, argument->name->text);
        if (!was && is_added_to_resample(op, argument))
            continue;
        mil_operand *operands = MIL_NEW(r->arena, mil_operand, argument->operand_count);
        for (uint32_t i = 0; i < argument->operand_count; i++)
            operands[i] =
                raise_operand(r, op, argument, &argument->operands[i],
                              was && i < was->operand_count ? &was->operands[i] : NULL, ops);
        arguments[raised->argument_count++] =
            (mil_argument){argument->name, operands, argument->operand_count};
    }
}

// Ops

static const mil_variable *raise_variables(const raiser *r, const mil_variable *variables,
                                           uint32_t count, const mil_op *op) {
    mil_variable *raised = MIL_NEW(r->arena, mil_variable, count);
    for (uint32_t i = 0; i < count; i++) {
        raised[i] = (mil_variable){r->names[variables[i].index], variables[i].type, op};
        raised[i].name->meaning = NULL;
        r->variables[variables[i].index] = &raised[i];
    }
    return raised;
}

static mil_attributes raise_attributes(raiser *r, mil_attributes attributes,
                                       const mil_op *original) {
    mil_attribute *items =
        mil_arena_copy(r->arena, attributes.items, attributes.count, sizeof *items);
    for (uint32_t i = 0; i < attributes.count; i++)
        items[i].value = *raise_value(
            r, &items[i].value,
            original ? mil_attribute_named(original->attributes, items[i].name->text) : NULL);
    return (mil_attributes){items, attributes.count};
}

static const mil_op_extras *raise_blocks(raiser *r, const mil_op *op, const mil_op *original) {
    uint32_t count = mil_op_block_count(op);
    mil_block *blocks = MIL_NEW(r->arena, mil_block, count);
    for (uint32_t i = 0; i < count; i++)
        blocks[i] = raise_block(
            r, &op->extras->blocks[i],
            original && i < mil_op_block_count(original) ? &original->extras->blocks[i] : NULL);
    return mil_arena_copy(r->arena, &(mil_op_extras){NULL, blocks, count}, 1,
                          sizeof(mil_op_extras));
}

static void raise_op(raiser *r, const mil_op *op, const mil_op *original, op_list *ops) {
    if (op->extras && op->extras->opset_tag && op->extras->opset_tag != r->body->opset_tag)
        mil_wire_fail(r->decoder->wire,
                      "a package has one opset for a function, so `%s<%s>` cannot be in one of %s",
                      op->name->text, op->extras->opset_tag->text, r->body->opset_tag->text);
    mil_op *raised = mil_new_protobuf_op(r->arena, mil_op_message(original));
    raised->name = op->name;
    raise_arguments(r, raised, op, original, ops);
    raised->attributes = raise_attributes(r, op->attributes, original);
    raised->extras = mil_op_block_count(op) ? raise_blocks(r, op, original) : NULL;
    raised->results = raise_variables(r, op->results, op->result_count, raised);
    raised->result_count = op->result_count;
    // An op that joins a package is named as the others are. Text is packed as it is written.
    if (!original && r->decoder->program.functions.count &&
        !mil_attribute_named(op->attributes, "name"))
        add_name_attribute(r, raised);
    if (mil_op_kind_of(op) == MIL_OP_const && op->result_count &&
        mil_attribute_named(op->attributes, "val"))
        raised->results[0].name->meaning = raised;
    MIL_PUSH(r->arena, *ops, raised);
}

// Blocks

// An op stands for the original one of its kind that has the same first result; or, without a
// result, the same `name`.
static mil_text key_of(const raiser *r, const mil_op *op, const mil_symbol *result) {
    mil_text name = mil_text_of("");
    if (result)
        name = mil_symbol_text(result);
    else
        mil_value_string(mil_attribute_named(op->attributes, "name"), &name);
    return mil_text_of(mil_arena_printf(r->arena, "%s %.*s", op->name->text, MIL_TEXT_ARGS(name)));
}

typedef struct candidate {
    const mil_op *op;
    struct candidate *next; // with the same key
} candidate;

static mil_symbols index_ops(const raiser *r, const mil_block *original) {
    mil_symbols index = {.arena = r->arena};
    for (uint32_t i = original ? original->op_count : 0; i--;) {
        const mil_op *op = original->ops[i];
        mil_symbol *key =
            mil_intern(&index, key_of(r, op, op->result_count ? op->results[0].name : NULL));
        key->meaning =
            mil_arena_copy(r->arena, &(candidate){op, key->meaning}, 1, sizeof(candidate));
    }
    return index;
}

static const mil_op *take_original(const raiser *r, const mil_symbols *index, const mil_op *op) {
    const mil_symbol *result = op->result_count ? r->names[op->results[0].index] : NULL;
    mil_symbol *key = index->table.count ? mil_symbol_find(index, key_of(r, op, result)) : NULL;
    const candidate *first = key ? key->meaning : NULL;
    if (!first)
        return NULL;
    key->meaning = first->next;
    return first->op;
}

static mil_block raise_block(raiser *r, const mil_block *block, const mil_block *original) {
    mil_block raised = *block;
    raised.inputs = raise_variables(r, block->inputs, block->input_count, NULL);
    mil_symbols index = index_ops(r, original);
    op_list ops = {0};
    for (uint32_t i = 0; i < block->op_count; i++)
        raise_op(r, block->ops[i], take_original(r, &index, block->ops[i]), &ops);
    for (size_t i = 0; i < ops.count; i++)
        if (ops.items[i]->result_count)
            ops.items[i]->results[0].name->meaning = NULL;
    mil_operand *outputs = MIL_NEW(r->arena, mil_operand, block->output_count);
    for (uint32_t i = 0; i < block->output_count; i++)
        outputs[i].variable = r->variables[block->outputs[i].variable->index];
    raised.ops = ops.items;
    raised.op_count = (uint32_t)ops.count;
    raised.outputs = outputs;
    return raised;
}

// Functions

// Text sorts the inputs by name. Those of the original go back into its order, before any new one.
static const mil_variable *in_original_order(const raiser *r, const mil_variable *inputs,
                                             uint32_t count, const mil_function *original) {
    mil_variable *ordered = MIL_NEW(r->arena, mil_variable, count), *next = ordered;
    for (uint32_t i = 0; i < count; i++)
        inputs[i].name->meaning = (void *)&inputs[i];
    for (uint32_t i = 0; i < original->input_count + count; i++) {
        mil_symbol *name =
            (i < original->input_count ? original->inputs[i] : inputs[i - original->input_count])
                .name;
        if (name->meaning)
            *next++ = *(const mil_variable *)name->meaning;
        name->meaning = NULL;
    }
    return ordered;
}

// Removes an attribute that lowering adds, unless the original has one of its own.
static void remove_added(const raiser *r, mil_attributes *attributes, const char *name,
                         mil_attributes original) {
    if (mil_attribute_named(original, name))
        return;
    mil_attribute *items = MIL_NEW(r->arena, mil_attribute, attributes->count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < attributes->count; i++)
        if (strcmp(attributes->items[i].name->text, name) != 0)
            items[count++] = attributes->items[i];
    *attributes = (mil_attributes){items, count};
}

static mil_function raise_function(raiser *r, const mil_function *function,
                                   const mil_function *original) {
    r->names = mil_original_names(r->decoder, function, original);
    r->variables = MIL_NEW(r->arena, const mil_variable *, function->variable_count);
    mil_function raised = {.name = function->name,
                           .input_count = function->input_count,
                           .body_count = function->body_count,
                           .attributes = function->attributes};
    raised.inputs = raise_variables(r, function->inputs, function->input_count, NULL);
    if (original)
        raised.inputs = in_original_order(r, raised.inputs, raised.input_count, original);
    mil_body *bodies =
        mil_arena_copy(r->arena, function->bodies, function->body_count, sizeof *bodies);
    for (uint32_t i = 0; i < function->body_count; i++) {
        r->body = &function->bodies[i];
        bodies[i].block =
            raise_block(r, &r->body->block, original && !i ? mil_function_block(original) : NULL);
    }
    raised.bodies = bodies;
    mil_attributes own = original ? original->attributes : (mil_attributes){0};
    remove_added(r, &raised.attributes, MIL_FLEXIBLE_SHAPES, own);
    remove_added(r, &raised.attributes, MIL_INPUT_DEFAULTS, own);
    return raised;
}

mil_program mil_raise_program(mil_protobuf_decoder *decoder, const mil_program *program) {
    raiser r = {decoder, decoder->arena, program, {.arena = decoder->arena, .program = program}};
    mil_symbols originals = mil_index_functions(r.arena, &decoder->program);
    mil_program raised = {.attributes = program->attributes};
    const mil_value *build_info = mil_attribute_named(program->attributes, MIL_BUILD_INFO);
    mil_cursor entries = mil_value_cursor(build_info);
    if (!mil_cursor_element(&entries, &(mil_text){0}))
        remove_added(&r, &raised.attributes, MIL_BUILD_INFO, decoder->program.attributes);
    for (size_t i = 0; i < program->functions.count; i++) {
        const mil_function *function = &program->functions.items[i];
        mil_function made = raise_function(
            &r, function, mil_meaning_of(&originals, mil_symbol_text(function->name)));
        MIL_PUSH(r.arena, raised.functions, made);
    }
    return raised;
}
