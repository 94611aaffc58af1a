#include "support/parse_record.h"

#include <stdlib.h>

#include "ast/printer.h"

static void put_span(mil_buffer *out, mil_span span) {
    mil_putf(out, " %u-%u", span.start, span.end);
}

static void put_type(mil_buffer *out, const mil_type *type) {
    mil_putf(out, " %s", type ? mil_type_string(out->arena, type, MIL_VERSION_LATEST) : "untyped");
}

static void put_blob(mil_buffer *out, const mil_blob *blob) {
    mil_putf(out, " blob %s %llu", blob->path->text, (unsigned long long)blob->offset);
    put_type(out, blob->type);
    put_span(out, blob->span);
    put_span(out, blob->path_span);
    put_span(out, blob->offset_span);
}

static void put_value(mil_buffer *out, const mil_program *program, const mil_value *value) {
    put_type(out, value->type);
    put_span(out, value->span);
    if (value->form == MIL_VALUE_INLINE)
        mil_putf(out, " inline %td+%u", value->literal - program->source.text,
                 value->literal_length);
    if (value->form == MIL_VALUE_BLOB)
        put_blob(out, value->blob);
}

static void put_variable(mil_buffer *out, const mil_variable *variable) {
    mil_putf(out, " %s #%u at %u from %d", variable->name->text, variable->index,
             variable->name_start, variable->op ? (int)variable->op->index : -1);
    put_type(out, variable->type);
    put_span(out, variable->type_span);
}

static void put_operands(mil_buffer *out, const mil_program *program, const mil_operand *operands,
                         uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        put_span(out, operands[i].span);
        if (operands[i].variable)
            put_variable(out, operands[i].variable);
        else
            put_value(out, program, operands[i].value);
    }
}

static void put_attributes(mil_buffer *out, const mil_program *program, mil_attributes attributes) {
    for (uint32_t i = 0; i < attributes.count; i++) {
        mil_putf(out, "\n  attribute %s", attributes.items[i].name->text);
        put_value(out, program, &attributes.items[i].value);
    }
}

static void put_variables(mil_buffer *out, const mil_variable *variables, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        put_variable(out, &variables[i]);
}

static void put_block(mil_buffer *out, const mil_program *program, const mil_block *block) {
    mil_put(out, "\nblock");
    put_span(out, block->span);
    put_span(out, block->output_span);
    put_variables(out, block->inputs, block->input_count);
    put_attributes(out, program, block->attributes);
    for (uint32_t i = 0; i < block->op_count; i++)
        mil_putf(out, " %u", block->ops[i]->index);
    put_operands(out, program, block->outputs, block->output_count);
}

static void put_op(mil_buffer *out, const mil_program *program, const mil_op *op) {
    mil_putf(out, "\nop %s #%u at %u to %u opset %u broken %d", op->name->text, op->index,
             op->name_start, op->arguments_end, op->opset, op->broken);
    put_span(out, op->span);
    put_variables(out, op->results, op->result_count);
    for (uint32_t i = 0; i < op->argument_count; i++) {
        const mil_argument *argument = &op->arguments[i];
        mil_putf(out, "\n  argument %s at %u", argument->name->text, argument->name_start);
        put_operands(out, program, argument->operands, argument->operand_count);
    }
    put_attributes(out, program, op->attributes);
    for (uint32_t i = 0; i < mil_op_block_count(op); i++)
        put_block(out, program, &op->extras->blocks[i]);
}

static void put_shapes(mil_buffer *out, const mil_input_shapes *shapes) {
    put_span(out, shapes->span);
    for (uint32_t i = 0; i < shapes->count; i++) {
        mil_putf(out, " %s of rank %u", shapes->items[i].input->text, shapes->items[i].rank);
        put_span(out, shapes->items[i].span);
    }
}

static void put_flexible(mil_buffer *out, const mil_flexible_shapes *flexible) {
    put_span(out, flexible->span);
    put_shapes(out, &flexible->defaults);
    put_shapes(out, &flexible->ranges);
    for (uint32_t i = 0; i < flexible->enumerated_count; i++)
        put_shapes(out, &flexible->enumerated[i]);
}

static void put_function(mil_buffer *out, const mil_program *program,
                         const mil_function *function) {
    mil_putf(out, "\nfunction %s of %u broken %d", function->name->text, function->variable_count,
             function->broken);
    put_span(out, function->span);
    put_variables(out, function->inputs, function->input_count);
    put_attributes(out, program, function->attributes);
    if (function->flexible)
        put_flexible(out, function->flexible);
    for (uint32_t i = 0; i < function->op_count; i++)
        put_op(out, program, function->ops[i]);
    for (uint32_t i = 0; i < function->body_count; i++)
        put_block(out, program, &function->bodies[i].block);
}

static void put_diagnostic(mil_buffer *out, const mil_diagnostic *diagnostic) {
    mil_putf(out, "\n%s: %s (%s)", diagnostic->rule->id, diagnostic->message,
             diagnostic->help ? diagnostic->help : "");
    put_span(out, diagnostic->span);
    put_span(out, diagnostic->related_span);
    for (size_t i = 0; i < diagnostic->edits.count; i++) {
        put_span(out, diagnostic->edits.items[i].span);
        mil_put(out, diagnostic->edits.items[i].replacement);
    }
}

typedef struct {
    mil_buffer *out;
    mil_program *program;
    void (*parse)(mil_program *);
} recording;

static void record(void *context) {
    const recording *job = context;
    mil_program *program = job->program;
    job->parse(program);
    put_attributes(job->out, program, program->attributes);
    for (size_t i = 0; i < program->functions.count; i++)
        put_function(job->out, program, &program->functions.items[i]);
    for (size_t i = 0; i < program->blobs.count; i++)
        put_blob(job->out, program->blobs.items[i]);
    for (size_t i = 0; i < program->comments.count; i++)
        put_span(job->out, program->comments.items[i]);
    for (size_t i = 0; i < program->diagnostics.kept.count; i++)
        put_diagnostic(job->out, program->diagnostics.kept.items[i]);
}

const char *parse_record(mil_arena *arena, mil_text text, void (*parse)(mil_program *)) {
    mil_buffer out = {.arena = arena};
    recording job = {&out, mil_program_new("record.mil"), parse};
    if (!job.program)
        abort();
    job.program->source = (mil_source){.text = mil_arena_string(arena, text.data, text.length),
                                       .length = (uint32_t)text.length};
    if (!mil_arena_run(job.program->arena, record, &job))
        abort();
    mil_program_free(job.program);
    return mil_buffer_string(&out);
}
