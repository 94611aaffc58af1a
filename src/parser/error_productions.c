// Mistakes that the grammar recognises, each reported with its right spelling.
#include "ast/printer.h"
#include "parser/actions.h"

// What a literal without a type looks like.
typedef struct {
    mil_dtype dtype;
    int64_t dims[MIL_MAX_RANK];
    uint32_t rank;
    bool holds_operands; // names or typed values
} guess;

static void note_element(guess *g, mil_token_kind kind) {
    if (kind == MIL_TOKEN_FLOAT)
        g->dtype = MIL_FP16;
    if (kind == MIL_TOKEN_STRING || kind == MIL_TOKEN_BOOLEAN)
        g->dtype = kind == MIL_TOKEN_STRING ? MIL_STRING : MIL_BOOL;
    g->holds_operands |= kind == MIL_TOKEN_ID || mil_token_starts_type(kind);
}

static guess guess_type(const mil_parser *p, mil_span literal) {
    guess g = {.dtype = MIL_INT32};
    mil_lexer lexer = mil_lexer_at(&p->program->source, literal.start, p->program->minor_version);
    uint32_t depth = 0;
    for (mil_token token; (token = mil_lex_code(&lexer)).span.start < literal.end;) {
        if (token.kind == MIL_TOKEN_RBRACKET)
            depth--;
        else if (token.kind != MIL_TOKEN_COMMA && depth && depth <= MIL_MAX_RANK)
            g.dims[depth - 1]++;
        if (token.kind == MIL_TOKEN_LBRACKET && ++depth <= MIL_MAX_RANK) {
            g.dims[depth - 1] = 0;
            g.rank = depth > g.rank ? depth : g.rank;
        }
        note_element(&g, token.kind);
    }
    return g;
}

static const char *spelling_of(mil_parser *p, const guess *g) {
    mil_type type = {.dtype = g->dtype, .rank = g->rank, .dims = g->dims};
    return mil_type_string(p->scratch, &type, p->program->minor_version);
}

static void report_bare(mil_parser *p, mil_span literal, const guess *g, const char *role) {
    const char *spelling = spelling_of(p, g);
    const char *text = mil_quote(p, literal);
    mil_diagnostic *fault = mil_fault(p, &mil_rule_syntax_bare_literal, literal,
                                      "`%s` has no type, and %s needs one", text, role);
    mil_help(fault, "write `%s(%s)`", spelling, text);
    // A number might be meant as another type.
    bool is_certain = g->dtype == MIL_BOOL || g->dtype == MIL_STRING || g->dtype == MIL_UINT64;
    mil_fix(fault, is_certain ? MIL_FIX_SAFE : MIL_FIX_UNSAFE, literal, "%s(%.*s)", spelling,
            MIL_TEXT_ARGS(mil_text_at(p, literal)));
}

static void report_bracketed_operands(mil_parser *p, mil_span list) {
    mil_span inside = {list.start + 1, list.end - 1};
    mil_diagnostic *fault =
        mil_fault(p, &mil_rule_syntax_brackets, list, "several operands go in `( )`, not in `[ ]`");
    mil_help(fault, "write `(%s)`", mil_quote(p, inside));
    mil_fix(fault, MIL_FIX_SAFE, list, "(%.*s)", MIL_TEXT_ARGS(mil_text_at(p, inside)));
}

// `shape = (1, 8)` is one mistake, a Python tuple for a tensor. `first` is its first element.
static bool report_bare_tuple(mil_parser *p, mil_span first) {
    if (p->before_previous.kind != MIL_TOKEN_LPAREN || p->token.kind != MIL_TOKEN_COMMA)
        return false;
    guess g = {.dtype = MIL_INT32, .rank = 1};
    mil_lexer lexer = mil_lexer_at(&p->program->source, first.start, p->program->minor_version);
    mil_token element, separator;
    do {
        element = mil_lex_code(&lexer);
        if (element.kind != p->previous.kind)
            return false;
        note_element(&g, element.kind);
        g.dims[0]++;
    } while ((separator = mil_lex_code(&lexer)).kind == MIL_TOKEN_COMMA);
    if (separator.kind != MIL_TOKEN_RPAREN)
        return false;
    mil_span whole = mil_span_join(p->before_previous.span, separator.span);
    mil_span inside = mil_span_join(first, element.span);
    const char *type = spelling_of(p, &g);
    mil_diagnostic *fault =
        mil_fault(p, &mil_rule_syntax_bare_literal, whole,
                  "`%s` has no type, and an argument needs one", mil_quote(p, whole));
    mil_help(fault, "write `%s([%s])`", type, mil_quote(p, inside));
    mil_fix(fault, MIL_FIX_UNSAFE, whole, "%s([%.*s])", type,
            MIL_TEXT_ARGS(mil_text_at(p, inside)));
    return true;
}

void mil_on_bare_operand(mil_parser *p, mil_span literal) {
    bool is_reported = literal.end < p->quiet_until; // as part of a tuple
    guess g = guess_type(p, literal);
    if (g.holds_operands)
        report_bracketed_operands(p, literal);
    else if (p->token.kind != MIL_TOKEN_END && !is_reported && !report_bare_tuple(p, literal))
        report_bare(p, literal, &g, "an argument");
    mil_on_value_operand(p, &(mil_value){.span = literal});
}

mil_mark mil_on_bare_binding(mil_parser *p, mil_span name, mil_span literal) {
    guess g = guess_type(p, literal);
    if (p->group_depth && g.dtype == MIL_INT32)
        g.dtype = MIL_UINT64; // the offset of a BLOBFILE
    report_bare(p, literal, &g, "an attribute");
    return mil_on_binding(p, name, &(mil_value){.span = literal});
}

void mil_on_positional_argument(mil_parser *p, mil_span operand) {
    // If no argument can end here, this is more likely a name that lacks its `=`.
    bool is_complete = p->token.kind == MIL_TOKEN_COMMA || p->token.kind == MIL_TOKEN_RPAREN;
    p->lacks_equals = !is_complete && p->previous.kind == MIL_TOKEN_ID;
    if (!is_complete || p->has_positional)
        return;
    p->has_positional = true;
    mil_note_return(p);
    const char *text = mil_quote(p, operand);
    mil_diagnostic *fault = mil_fault(p, &mil_rule_syntax_positional_argument, operand,
                                      "every argument needs its name, and `%s` has none", text);
    mil_help(fault,
             "write `x = %s`, or `values = (%s, …)` for several operands; `milgate ops NAME` "
             "lists an op's arguments",
             text, text);
}

mil_span mil_on_prefixed_op(mil_parser *p, mil_span prefix, mil_span name) {
    mil_span whole = mil_span_join(prefix, name);
    mil_diagnostic *fault =
        mil_fault(p, &mil_rule_syntax_op_prefix, whole,
                  "`%s` is Python: in MIL text an op has no prefix", mil_quote(p, whole));
    mil_help(fault, "write `%s(…)`", mil_quote(p, name));
    // Another library's function of the same name may not be the same op.
    bool is_builder = mil_text_is(mil_text_at(p, prefix), "mb");
    mil_fix(fault, is_builder ? MIL_FIX_SAFE : MIL_FIX_UNSAFE, whole, "%.*s",
            MIL_TEXT_ARGS(mil_text_at(p, name)));
    return name;
}

mil_declared mil_on_parenthesised_results(mil_parser *p, mil_span opening, mil_span closing) {
    mil_diagnostic *fault = mil_fault(p, &mil_rule_syntax_brackets, mil_span_join(opening, closing),
                                      "the results of a statement take no parentheses");
    mil_help(fault, "write `%s = …`", mil_quote(p, (mil_span){opening.end, closing.start}));
    mil_fix(fault, MIL_FIX_SAFE, opening, "%s", "");
    mil_fix(fault, MIL_FIX_SAFE, closing, "%s", "");
    mil_declared results = mil_on_results(p);
    results.start = opening.start;
    return results;
}
