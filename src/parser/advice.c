#include "parser/advice.h"

#include "parser/actions.h"
#include "parser/expected.h"

static const char outputs_form[] = "a function ends with its outputs: `} -> (y);`";

static bool reads(const mil_parser *p, mil_token token, const char *text) {
    return mil_text_is(mil_text_at(p, token.span), text);
}

// For what stands in the place of the op, or NULL.
static const char *on_missing_call(mil_parser *p) {
    if (p->previous.kind == MIL_TOKEN_EQUALS && !mil_accepts(p, MIL_TOKEN_STRING))
        return "a statement declares its results once, then calls an op; a constant is "
               "`const()[val = …]`";
    if (p->before_previous.kind == MIL_TOKEN_EQUALS && p->previous.kind == MIL_TOKEN_ID &&
        p->token.kind == MIL_TOKEN_SEMICOLON && mil_accepts(p, MIL_TOKEN_LANGLE))
        return mil_arena_printf(p->scratch,
                                "every statement calls an op; to copy a value, write "
                                "`identity(x = %s)`",
                                mil_quote(p, p->previous.span));
    return NULL;
}

// For an argument or attribute that is no name and no typed value, or NULL.
static const char *on_operand(mil_parser *p) {
    mil_token_kind kind = p->token.kind;
    const char *previous = mil_quote(p, p->previous.span);
    if (reads(p, p->token, "BLOBFILE") || reads(p, p->previous, "BLOBFILE"))
        return "a BLOBFILE goes inside its type: `tensor<fp16, [64]>(BLOBFILE(…))`";
    if (kind == MIL_TOKEN_LPAREN && p->previous.kind == MIL_TOKEN_ID &&
        mil_accepts(p, MIL_TOKEN_RPAREN))
        return mil_arena_printf(p->scratch,
                                "calls do not nest: give `%s(…)` a statement of its own, and pass "
                                "its result by name",
                                previous);
    if (p->before_previous.kind == MIL_TOKEN_EQUALS && p->previous.kind == MIL_TOKEN_DTYPE &&
        (kind == MIL_TOKEN_COMMA || kind == MIL_TOKEN_RPAREN))
        return mil_arena_printf(p->scratch, "an argument names a type as `string(\"%s\")`",
                                previous);
    return NULL;
}

static const char *in_statement(mil_parser *p) {
    if (p->token.kind == MIL_TOKEN_SEMICOLON && mil_accepts(p, MIL_TOKEN_SKIPPED_STATEMENT))
        return "remove this `;`";
    if (p->token.kind == MIL_TOKEN_FUNC || reads(p, p->previous, "return"))
        return outputs_form;
    const char *advice = on_missing_call(p);
    if (!advice)
        advice = on_operand(p);
    return advice ? advice
                  : "a statement reads `TYPE result = op(argument = operand, …)[attribute = value, "
                    "…];`";
}

static const char *in_literal(const mil_parser *p) {
    if (p->groups[p->group_depth - 1].kind == MIL_GROUP_BLOB)
        return mil_blob_usage;
    if (p->token.kind == MIL_TOKEN_COMMA && mil_accepts(p, MIL_TOKEN_RPAREN))
        return "several elements go in brackets: `tensor<int32, [2]>([1, 2])`";
    return "values read `int32(1)`, `tensor<int32, [2]>([1, 2])` or `dict<string, int32>({{\"a\", "
           "1}})`";
}

static const char *advice_here(mil_parser *p) {
    if (p->has_end)
        return "the program has ended with its `}`; remove what follows, or an earlier `}`";
    if (p->group_depth)
        return in_literal(p);
    if (!p->has_head)
        return "a MIL file starts with `program(1.3)`, and has its functions in `{ }`";
    if (p->in_function && mil_open_angle_at(p).owner == MIL_TOKEN_TENSOR)
        return "a tensor type reads `tensor<fp16, [1, 8]>`; each size is a whole number or `?`";
    if (p->frame_depth && !p->frames[p->frame_depth - 1].closed)
        return in_statement(p);
    if (p->frame_depth > 1)
        return "a block ends with its outputs: `} -> (y)`";
    if (p->frame_depth || (p->in_function && p->bodies.count))
        return outputs_form;
    return "a function reads `func main<ios18>(tensor<fp16, [1, 8]> x) { … } -> (y);`";
}

void mil_advise_on_syntax(mil_parser *p, mil_diagnostic *fault) {
    if (fault)
        mil_help(fault, "%s", advice_here(p));
}
