// Functions, blocks and operations.
#include "model/protobuf/draft.h"

#include "ast/printer.h"

enum { PROTOBUF_NAME_TO_TAG = 10 }; // CoreML8 is ios18

typedef struct {
    mil_draft *draft;
    mil_opset opset;
    bool inlines_constants; // then a constant's name has its mil_value as meaning, while in scope
} function_reader;

static mil_block read_block(const function_reader *reader, mil_text message);

static const mil_variable *read_variables(mil_draft *draft, mil_text owner, uint32_t field,
                                          uint32_t *count) {
    mil_wire *wire = draft->wire;
    mil_variable *variables =
        MIL_NEW(draft->arena, mil_variable, mil_wire_count(wire, owner, field));
    *count = 0;
    for (mil_text item; mil_wire_next(wire, &owner, field, &item);) {
        mil_variable *variable = &variables[(*count)++];
        variable->name = mil_draft_name(draft, mil_wire_bytes(wire, item, VARIABLE_NAME));
        variable->type = mil_draft_type(draft, mil_wire_bytes(wire, item, VARIABLE_TYPE));
        variable->name->meaning = NULL;
    }
    return variables;
}

static mil_operand named_operand(mil_draft *draft, mil_text name) {
    mil_variable *variable = MIL_NEW(draft->arena, mil_variable, 1);
    variable->name = mil_draft_name(draft, name);
    return (mil_operand){.variable = variable};
}

static mil_operand read_operand(mil_draft *draft, mil_text binding, bool inlines_constants) {
    mil_text content;
    if (mil_wire_one_of(draft->wire, binding, BINDING_NAME, BINDING_VALUE, &content) ==
        BINDING_VALUE) {
        mil_value value = mil_draft_value(draft, content);
        return (mil_operand){.value = mil_arena_copy(draft->arena, &value, 1, sizeof value)};
    }
    mil_operand operand = named_operand(draft, content);
    const mil_value *constant = operand.variable->name->meaning;
    if (!inlines_constants || !constant || !mil_draft_has_room(draft, constant->literal_length))
        return operand;
    draft->room -= constant->literal_length;
    return (mil_operand){.value = constant};
}

static void read_arguments(mil_draft *draft, mil_text message, bool inlines_constants, mil_op *op) {
    mil_wire *wire = draft->wire;
    mil_argument *arguments =
        MIL_NEW(draft->arena, mil_argument, mil_wire_count(wire, message, OP_ARGUMENTS));
    op->arguments = arguments;
    for (mil_text name, rest; mil_wire_next_entry(wire, &message, OP_ARGUMENTS, &name, &rest);) {
        mil_operand *operands =
            MIL_NEW(draft->arena, mil_operand, mil_wire_count(wire, rest, WRAPPED));
        uint32_t count = 0;
        for (mil_text binding; mil_wire_next(wire, &rest, WRAPPED, &binding);)
            operands[count++] = read_operand(draft, binding, inlines_constants);
        if (count)
            arguments[op->argument_count++] =
                (mil_argument){mil_draft_name(draft, name), operands, count};
    }
}

static const mil_op_extras *read_nested_blocks(const function_reader *reader, mil_text op) {
    mil_draft *draft = reader->draft;
    uint32_t count = mil_wire_count(draft->wire, op, OP_BLOCKS);
    if (!count || !mil_wire_enter(draft->wire))
        return NULL;
    mil_op_extras *extras = MIL_NEW(draft->arena, mil_op_extras, 1);
    mil_block *blocks = MIL_NEW(draft->arena, mil_block, count);
    extras->blocks = blocks;
    for (mil_text block; mil_wire_next(draft->wire, &op, OP_BLOCKS, &block);)
        blocks[extras->block_count++] = read_block(reader, block);
    mil_wire_leave(draft->wire);
    return extras;
}

static void note_constant(const mil_op *op) {
    const mil_value *value = mil_attribute_named(op->attributes, "val");
    if (op->result_count == 1 && value && mil_type_is_tensor(value->type) &&
        !value->type->attributes.count)
        op->results[0].name->meaning = (void *)value;
}

static const mil_op *read_op(const function_reader *reader, mil_text message) {
    mil_draft *draft = reader->draft;
    mil_op *op = MIL_NEW(draft->arena, mil_op, 1);
    mil_text type = mil_wire_bytes(draft->wire, message, OP_TYPE);
    if (!type.length)
        mil_wire_fail(draft->wire, "an operation has no type");
    op->name = mil_draft_name(draft, type);
    read_arguments(draft, message, mil_text_starts_with(type, "constexpr_"), op);
    op->attributes.items =
        mil_draft_attributes(draft, message, OP_ATTRIBUTES, &op->attributes.count);
    op->extras = read_nested_blocks(reader, message);
    op->results = read_variables(draft, message, OP_RESULTS, &op->result_count);
    if (reader->inlines_constants && mil_text_is(type, "const"))
        note_constant(op);
    if (reader->opset >= MIL_IOS16 && mil_text_is(type, "resample"))
        mil_draft_complete_resample(draft, op);
    return op;
}

static mil_block read_block(const function_reader *reader, mil_text message) {
    mil_draft *draft = reader->draft;
    mil_wire *wire = draft->wire;
    const mil_op **ops =
        MIL_NEW(draft->arena, const mil_op *, mil_wire_count(wire, message, BLOCK_OPS));
    mil_operand *outputs =
        MIL_NEW(draft->arena, mil_operand, mil_wire_count(wire, message, BLOCK_OUTPUTS));
    mil_block block = {.ops = ops, .outputs = outputs};
    block.inputs = read_variables(draft, message, BLOCK_INPUTS, &block.input_count);
    block.attributes.items =
        mil_draft_attributes(draft, message, BLOCK_ATTRIBUTES, &block.attributes.count);
    for (mil_text rest = message, op; mil_wire_next(wire, &rest, BLOCK_OPS, &op);)
        ops[block.op_count++] = read_op(reader, op);
    for (mil_text rest = message, name; mil_wire_next(wire, &rest, BLOCK_OUTPUTS, &name);)
        outputs[block.output_count++] = named_operand(draft, name);
    for (uint32_t i = 0; i < block.op_count; i++)
        if (ops[i]->result_count)
            ops[i]->results[0].name->meaning = NULL;
    return block;
}

// An opset that is newer than our table is taken to go on with the numbering.
static mil_text opset_tag(mil_draft *draft, mil_text opset) {
    const char *tag = mil_opset_tag_for_protobuf(opset);
    if (!tag && opset.length == strlen("CoreML10") && mil_text_starts_with(opset, "CoreML1") &&
        mil_is_digit(opset.data[opset.length - 1])) {
        int64_t number = mil_parse_int64((mil_text){opset.data + opset.length - 2, 2});
        tag = mil_arena_printf(draft->arena, "ios%d", (int)number + PROTOBUF_NAME_TO_TAG);
    }
    if (!tag)
        mil_wire_fail(draft->wire, "the opset `%s` is unknown", mil_excerpt(draft->arena, opset));
    return mil_text_of(tag ? tag : "");
}

static mil_body *read_body(mil_draft *draft, mil_text function) {
    mil_text opset = mil_wire_bytes(draft->wire, function, FUNCTION_OPSET);
    mil_text tag = opset_tag(draft, opset);
    mil_opset known = mil_opset_from_tag(tag);
    function_reader reader = {draft, known, known >= MIL_IOS18};
    mil_body *body = MIL_NEW(draft->arena, mil_body, 1);
    body->opset_tag = mil_draft_name(draft, tag);
    size_t found = 0;
    for (mil_text key, block;
         mil_wire_next_entry(draft->wire, &function, FUNCTION_BLOCKS, &key, &block);)
        if (mil_text_equal(key, opset) && !found++)
            body->block = read_block(&reader, block);
    if (found != 1)
        mil_wire_fail(draft->wire, "a function has %zu blocks for its opset `%s`", found,
                      mil_excerpt(draft->arena, opset));
    return body;
}

// Where the model describes the inputs of one function.
typedef struct {
    mil_text message;
    uint32_t field;
} described_inputs;

static void describe(mil_symbols *described, mil_text function, described_inputs inputs) {
    mil_intern(described, function)->meaning =
        mil_arena_copy(described->arena, &inputs, 1, sizeof inputs);
}

static mil_symbols index_description(mil_draft *draft, mil_text description) {
    mil_symbols described = {.arena = draft->arena};
    describe(&described, mil_text_of("main"), (described_inputs){description, DESCRIPTION_INPUTS});
    for (mil_text item; mil_wire_next(draft->wire, &description, DESCRIPTION_FUNCTIONS, &item);) {
        mil_text name = mil_wire_bytes(draft->wire, item, FUNCTION_DESCRIPTION_NAME);
        if (name.length)
            describe(&described, name, (described_inputs){item, FUNCTION_DESCRIPTION_INPUTS});
    }
    return described;
}

// `attributes` are the function's own.
static void add_described_attributes(mil_draft *draft, mil_function *function,
                                     mil_attribute *attributes, const described_inputs *inputs) {
    static const char flexible[] = "FlexibleShapeInformation";
    mil_value value;
    if (!mil_attribute_named(function->attributes, flexible) &&
        mil_draft_flexible_shapes(draft, function, inputs->message, inputs->field, &value))
        attributes[function->attributes.count++] =
            (mil_attribute){mil_draft_name(draft, mil_text_of(flexible)), value};
    if (!mil_attribute_named(function->attributes, MIL_INPUT_DEFAULTS) &&
        mil_draft_input_defaults(draft, inputs->message, inputs->field, &value))
        attributes[function->attributes.count++] =
            (mil_attribute){mil_draft_name(draft, mil_text_of(MIL_INPUT_DEFAULTS)), value};
}

static mil_function read_function(mil_draft *draft, mil_text name, mil_text message,
                                  mil_symbols *described) {
    mil_function function = {.name = mil_draft_name(draft, name), .body_count = 1};
    function.inputs = read_variables(draft, message, FUNCTION_INPUTS, &function.input_count);
    mil_body *body = read_body(draft, message);
    function.bodies = body;
    mil_draft_number_names(draft, &function);
    mil_attribute *attributes =
        mil_draft_attributes(draft, message, FUNCTION_ATTRIBUTES, &function.attributes.count);
    function.attributes.items = attributes;

    mil_symbol *entry = name.length ? mil_symbol_find(described, name) : NULL;
    const described_inputs *inputs = entry ? entry->meaning : NULL;
    if (!inputs)
        return function;
    entry->meaning = NULL; // so that many functions of one name cannot each read it
    if (inputs->field == DESCRIPTION_INPUTS &&
        mil_wire_bytes(draft->wire, inputs->message, DESCRIPTION_LABEL).length)
        mil_draft_drop_classify(draft, &body->block);
    add_described_attributes(draft, &function, attributes, inputs);
    return function;
}

// Apple's compiler adds its own versions, so there always is a buildInfo. An empty one keeps the
// lines in step with its output.
static mil_attribute empty_build_info(mil_draft *draft) {
    const mil_type *string = mil_tensor_type(&draft->program.types, MIL_STRING, 0, NULL);
    const mil_type *members[] = {string, string};
    mil_type dict = {.kind = MIL_TYPE_DICT, .members = members, .member_count = 2};
    mil_put(&draft->literal, "{}");
    return (mil_attribute){
        mil_draft_name(draft, mil_text_of("buildInfo")),
        mil_draft_finish_value(draft, mil_type_intern(&draft->program.types, &dict))};
}

void mil_draft_program(mil_draft *draft, mil_text message, mil_text description) {
    mil_program *program = &draft->program;
    mil_attribute *attributes =
        mil_draft_attributes(draft, message, PROGRAM_ATTRIBUTES, &program->attributes.count);
    program->attributes.items = attributes;
    if (!mil_attribute_named(program->attributes, "buildInfo"))
        attributes[program->attributes.count++] = empty_build_info(draft);

    mil_symbols described = index_description(draft, description);
    for (mil_text name, item;
         mil_wire_next_entry(draft->wire, &message, PROGRAM_FUNCTIONS, &name, &item);) {
        mil_function function = read_function(draft, name, item, &described);
        MIL_PUSH(draft->arena, program->functions, function);
    }
}
