#include "fix/positional.h"

#include "lexer/lexer.h"
#include "ops/query.h"
#include "ops/signature.h"

enum { MOST_UNNAMED = 256 };

typedef struct {
    mil_span spans[MOST_UNNAMED];
    uint32_t count;
} unnamed_arguments;

static int nesting_of(mil_token_kind kind) {
    switch (kind) {
    case MIL_TOKEN_LPAREN:
    case MIL_TOKEN_LBRACKET:
    case MIL_TOKEN_LBRACE:
    case MIL_TOKEN_LANGLE: return 1;
    case MIL_TOKEN_RPAREN:
    case MIL_TOKEN_RBRACKET:
    case MIL_TOKEN_RBRACE:
    case MIL_TOKEN_RANGLE: return -1;
    default: return 0;
    }
}

// The tree has only the named ones. False if there are too many, or they do not end.
static bool find_unnamed(const mil_program *program, const mil_op *op, uint32_t first,
                         unnamed_arguments *found) {
    mil_lexer lexer = mil_lexer_at(&program->source, first, program->minor_version);
    for (mil_token token = {0}; token.kind != MIL_TOKEN_RPAREN;) {
        token = mil_lex_code(&lexer);
        mil_span span = token.span;
        bool is_named = false;
        for (int depth = 0;
             depth || (token.kind != MIL_TOKEN_COMMA && token.kind != MIL_TOKEN_RPAREN);
             token = mil_lex_code(&lexer)) {
            if (token.span.start >= op->arguments_end)
                return false;
            is_named |= !depth && token.kind == MIL_TOKEN_EQUALS;
            depth += nesting_of(token.kind);
            span.end = token.span.end;
        }
        if (is_named || span.start == token.span.start)
            continue;
        if (found->count == MOST_UNNAMED)
            return false;
        found->spans[found->count++] = span;
    }
    return found->count;
}

static mil_span point(uint32_t offset) {
    return (mil_span){offset, offset};
}

void mil_name_arguments(const mil_program *program, const mil_op *op, mil_diagnostic *finding) {
    const mil_definition *definition = mil_definition_in(mil_op_kind_of(op), op->opset);
    unnamed_arguments unnamed = {0};
    if (!definition || !find_unnamed(program, op, finding->span.start, &unnamed))
        return;
    mil_buffer names = {.arena = finding->list->arena};
    // Another library may put them in another order.
    mil_fix_safety safety = definition->parameter_count == 1 ? MIL_FIX_SAFE : MIL_FIX_UNSAFE;
    uint32_t next = 0;
    for (uint32_t i = 0; i < definition->parameter_count && next < unnamed.count; i++) {
        const mil_parameter *parameter = &definition->parameters[i];
        const char *name = mil_parameter_text(parameter->name);
        if (mil_op_argument(op, parameter->name))
            continue;
        mil_putf(&names, "%s`%s`", next ? ", " : "", name);
        mil_fix(finding, safety, point(unnamed.spans[next].start), "%s = %s", name,
                parameter->is_variadic ? "(" : "");
        next = parameter->is_variadic ? unnamed.count : next + 1;
        if (parameter->is_variadic)
            mil_fix(finding, safety, point(unnamed.spans[next - 1].end), ")");
    }
    if (next < unnamed.count)
        finding->edits.count = 0;
    else if (safety == MIL_FIX_UNSAFE)
        mil_assume(finding, "the arguments without a name are %s", mil_buffer_string(&names));
}
