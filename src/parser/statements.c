// Statements: results, arguments and attributes.
#include "parser/actions.h"
#include "parser/scope.h"

void mil_begin_statement(mil_parser *p) {
    p->statement_broken = p->has_positional = p->lacks_equals = p->has_guessed = false;
}

void mil_note_return(mil_parser *p) {
    mil_token first = mil_token_after(p, p->frames[p->frame_depth - 1].statement_start);
    p->has_return |= mil_text_is(mil_text_at(p, first.span), "return");
}

void mil_on_declaration(mil_parser *p, mil_written_type type, mil_span name) {
    MIL_PUSH(p->scratch, p->declarations,
             (mil_variable){.name = mil_name_at(p, name),
                            .type = type.type,
                            .type_span = type.span,
                            .name_start = name.start});
}

mil_declared mil_on_results(mil_parser *p) {
    mil_declared declared = {MIL_COPY(p->program->arena, p->declarations, 0),
                             (uint32_t)p->declarations.count,
                             p->declarations.items[0].type_span.start};
    p->declarations.count = 0;
    // A type that was read with the help of a guess may not be the one meant.
    for (uint32_t i = 0; p->has_guessed && i < declared.count; i++)
        declared.items[i].type = NULL;
    return declared;
}

mil_declared mil_on_one_result(mil_parser *p, mil_written_type type, mil_span name) {
    mil_on_declaration(p, type, name);
    return mil_on_results(p);
}

void mil_on_name_operand(mil_parser *p, mil_span name) {
    const mil_variable *variable = mil_resolve(p, name);
    p->statement_broken |= !variable->type;
    MIL_PUSH(p->scratch, p->operands, (mil_operand){.variable = variable, .span = name});
}

void mil_on_value_operand(mil_parser *p, const mil_value *value) {
    const mil_value *kept = mil_arena_copy(p->program->arena, value, 1, sizeof *value);
    MIL_PUSH(p->scratch, p->operands, (mil_operand){.value = kept, .span = value->span});
}

void mil_on_argument(mil_parser *p, mil_span name) {
    MIL_PUSH(p->scratch, p->arguments,
             (mil_argument){.name = mil_name_at(p, name),
                            .operands = MIL_COPY(p->program->arena, p->operands, 0),
                            .operand_count = (uint32_t)p->operands.count,
                            .name_start = name.start});
    p->operands.count = 0;
}

void mil_on_named_operand(mil_parser *p, mil_span name, mil_span operand) {
    mil_on_name_operand(p, operand);
    mil_on_argument(p, name);
}

void mil_on_named_value(mil_parser *p, mil_span name, const mil_value *value) {
    mil_on_value_operand(p, value);
    mil_on_argument(p, name);
}

// Each list has a serial number, which its names are stamped with as they go by.
static void check_not_repeated(mil_parser *p, const mil_symbol *name, uint32_t start,
                               const char *what) {
    if (name->last_list == p->list_serial) {
        mil_diagnostic *fault =
            mil_fault(p, &mil_rule_mil_repeated_argument, mil_name_span(name, start),
                      "the %s `%s` is given twice", what, name->text);
        mil_help(fault, "keep one of them");
    }
    ((mil_symbol *)name)->last_list = p->list_serial;
}

mil_op *mil_on_call(mil_parser *p, mil_span name, mil_span closing) {
    p->list_serial++;
    for (size_t i = 0; i < p->arguments.count; i++)
        check_not_repeated(p, p->arguments.items[i].name, p->arguments.items[i].name_start,
                           "argument");
    mil_op *op = MIL_NEW(p->program->arena, mil_op, 1);
    op->name = mil_name_at(p, name);
    op->name_start = name.start;
    op->arguments = MIL_COPY(p->program->arena, p->arguments, 0);
    op->argument_count = (uint32_t)p->arguments.count;
    op->arguments_end = closing.start;
    op->opset = (uint8_t)p->body.opset;
    p->arguments.count = 0;
    return op;
}

static mil_op_extras *extras_of(mil_parser *p, mil_op *op) {
    if (!op->extras)
        op->extras = MIL_NEW(p->program->arena, mil_op_extras, 1);
    return (mil_op_extras *)op->extras;
}

mil_op *mil_on_tagged_call(mil_parser *p, mil_span name, mil_span tag, mil_span closing) {
    mil_require_version(p, MIL_VERSION_BUFFERS, tag, "an opset on a single op");
    mil_op *op = mil_on_call(p, name, closing);
    extras_of(p, op)->opset_tag = mil_name_at(p, tag);
    op->opset = (uint8_t)mil_opset_at(p, tag);
    return op;
}

void mil_on_statement(mil_parser *p, mil_declared results, mil_op *op, mil_span semicolon) {
    mil_frame *frame = &p->frames[p->frame_depth - 1];
    if (p->blocks.count > frame->blocks) {
        extras_of(p, op)->blocks = MIL_COPY(p->program->arena, p->blocks, frame->blocks);
        extras_of(p, op)->block_count = (uint32_t)(p->blocks.count - frame->blocks);
        p->blocks.count = frame->blocks;
    }
    op->results = results.items;
    op->result_count = results.count;
    op->span = (mil_span){results.count ? results.start : op->name_start, semicolon.end};
    op->index = (uint32_t)p->function_ops.count;
    op->broken = p->statement_broken || op->opset == MIL_OPSET_INVALID;
    mil_define_all(p, results, op);
    MIL_PUSH(p->scratch, p->block_ops, op);
    MIL_PUSH(p->scratch, p->function_ops, op);
    frame->statement_start = semicolon.end;
    mil_begin_statement(p);
}

mil_mark mil_on_binding(mil_parser *p, mil_span name, const mil_value *value) {
    MIL_PUSH(p->scratch, p->bindings,
             (mil_pending_attribute){{mil_name_at(p, name), *value}, name.start});
    return p->bindings.count - 1;
}

mil_attributes mil_on_attributes(mil_parser *p, mil_mark first) {
    size_t count = p->bindings.count - first;
    if (count > MIL_MAX_ATTRIBUTES)
        mil_exceed(p, p->previous.span, "the number of attributes in this list",
                   MIL_MAX_ATTRIBUTES);
    mil_attribute *attributes = MIL_NEW(p->program->arena, mil_attribute, count);
    p->list_serial++;
    for (size_t i = 0; i < count; i++) {
        const mil_pending_attribute *binding = &p->bindings.items[first + i];
        attributes[i] = binding->attribute;
        check_not_repeated(p, binding->attribute.name, binding->name_start, "attribute");
    }
    p->bindings.count = first;
    return (mil_attributes){attributes, (uint32_t)count};
}
