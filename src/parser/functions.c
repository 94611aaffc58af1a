// The head of the program, and its functions.
#include "parser/actions.h"
#include "parser/scope.h"

void mil_on_version(mil_parser *p, mil_token version) {
    mil_text text = mil_text_at(p, version.span);
    p->version_span = version.span;
    if (text.length == 3 && mil_text_starts_with(text, "1.") &&
        (unsigned)(text.data[2] - '0') <= MIL_VERSION_LATEST) {
        p->lexer.minor_version = p->program->minor_version = (unsigned)(text.data[2] - '0');
        return;
    }
    mil_diagnostic *fault = mil_fault(p, &mil_rule_syntax_version, version.span,
                                      "there is no version %s of MIL", mil_quote(p, version.span));
    mil_help(fault, "the versions are 1.0, 1.1, 1.2 and 1.3; the last takes all the syntax");
    mil_fix(fault, MIL_FIX_UNSAFE, version.span, "1.%d", MIL_VERSION_LATEST);
}

void mil_on_head(mil_parser *p, mil_attributes attributes) {
    p->program->attributes = attributes;
    p->has_head = true;
}

void mil_on_program_end(mil_parser *p) {
    p->has_end = true;
}

void mil_on_function(mil_parser *p, mil_span keyword, mil_span name) {
    p->in_function = true;
    p->doubts_braces = p->has_return = false;
    p->lost_names = 0;
    p->function = (mil_function){.name = mil_name_at(p, name), .span = keyword, .name_span = name};
    p->body = (mil_body){.opset_tag = mil_intern(&p->program->symbols, mil_text_of(""))};
    mil_begin_statement(p);
}

void mil_on_function_inputs(mil_parser *p) {
    mil_declared inputs = mil_on_results(p);
    p->function.inputs = inputs.items;
    p->function.input_count = inputs.count;
    mil_define_all(p, inputs, NULL);
}

void mil_on_function_attributes(mil_parser *p, mil_attributes attributes) {
    p->function.attributes = attributes;
    p->function.flexible = mil_decode_flexible_shapes(p, attributes);
}

void mil_on_body_opset(mil_parser *p, mil_span tag) {
    p->body = (mil_body){.opset_tag = mil_name_at(p, tag), .opset = mil_opset_at(p, tag)};
}

void mil_on_body(mil_parser *p, const mil_block *block) {
    p->body.block = *block;
    MIL_PUSH(p->scratch, p->bodies, p->body);
}

void mil_on_function_end(mil_parser *p, uint32_t end) {
    mil_arena *arena = p->program->arena;
    mil_function *function = &p->function;
    function->span.end = end;
    function->bodies = MIL_COPY(arena, p->bodies, 0);
    function->body_count = (uint32_t)p->bodies.count;
    function->op_count = (uint32_t)p->function_ops.count;
    bool is_flat =
        function->body_count && mil_function_block(function)->op_count == function->op_count;
    function->ops =
        is_flat ? mil_function_block(function)->ops : MIL_COPY(arena, p->function_ops, 0);
    mil_close_function_scope(p);
    MIL_PUSH(arena, p->program->functions, *function);
    p->bodies.count = p->function_ops.count = p->reserved_names.count = 0;
    p->in_function = false;
    mil_begin_statement(p);
}

void mil_abandon_function(mil_parser *p, uint32_t end) {
    if (!p->in_function)
        return;
    p->function.broken = true;
    mil_span nothing = {end, end};
    p->operands.count = 0;
    while (p->frame_depth > 1)
        mil_on_block(p, nothing);
    if (p->frame_depth)
        mil_on_body(p, mil_on_block(p, nothing));
    if (!p->bodies.count)
        mil_on_body(p, &(mil_block){.span = nothing, .output_span = nothing});
    mil_on_function_end(p, end);
}
