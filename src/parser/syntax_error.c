#include "parser/syntax_error.h"

#include "base/nearest.h"
#include "parser/actions.h"
#include "parser/engine.h"

enum { LONGEST_PLACEHOLDER = 48 };

static bool accepts(const mil_parser *p, mil_token_kind kind) {
    return mil_engine_accepts(p->engine, kind);
}

static mil_span end_of_previous(const mil_parser *p) {
    return (mil_span){p->previous.span.end, p->previous.span.end};
}

// What was expected

static const char *expected_phrase(const mil_parser *p) {
    if (p->lacks_equals)
        return "`=`";
    if (accepts(p, MIL_TOKEN_SKIPPED_STATEMENT))
        return "a statement or `}`";
    if (accepts(p, MIL_TOKEN_STRING) && p->group_depth &&
        p->groups[p->group_depth - 1].kind != MIL_GROUP_BLOB)
        return "a literal";
    if (accepts(p, MIL_TOKEN_STRING) && !accepts(p, MIL_TOKEN_ID))
        return "a typed value such as `int32(1)`";
    if (accepts(p, MIL_TOKEN_STRING) && p->previous.kind != MIL_TOKEN_EQUALS && !p->operands.count)
        return "an argument such as `x = y`";
    if (accepts(p, MIL_TOKEN_STRING))
        return "a name, or a typed value such as `int32(1)`";
    if (accepts(p, MIL_TOKEN_TENSOR))
        return "a type";
    if (accepts(p, MIL_TOKEN_DTYPE))
        return "an element type such as `fp16`";
    if (accepts(p, MIL_TOKEN_FLOAT))
        return "a version such as `1.3`";
    if (accepts(p, MIL_TOKEN_QUESTION))
        return "a size or `?`";
    if (accepts(p, MIL_TOKEN_ID) && p->previous.kind == MIL_TOKEN_EQUALS)
        return "the name of an op";
    if (accepts(p, MIL_TOKEN_ID))
        return p->previous.kind == MIL_TOKEN_LANGLE ? "a name such as `ios18`" : "a name";
    return p->has_end ? "the end of the file" : NULL;
}

static const char *expected(mil_parser *p) {
    static const mil_token_kind marks[] = {MIL_TOKEN_PROGRAM,  MIL_TOKEN_FUNC,     MIL_TOKEN_EQUALS,
                                           MIL_TOKEN_ARROW,    MIL_TOKEN_COMMA,    MIL_TOKEN_LPAREN,
                                           MIL_TOKEN_LBRACKET, MIL_TOKEN_LBRACE,   MIL_TOKEN_LANGLE,
                                           MIL_TOKEN_RPAREN,   MIL_TOKEN_RBRACKET, MIL_TOKEN_RBRACE,
                                           MIL_TOKEN_RANGLE,   MIL_TOKEN_SEMICOLON};
    const char *phrase = expected_phrase(p);
    if (phrase)
        return phrase;
    mil_token_kind possible[MIL_COUNT(marks)];
    size_t count = 0;
    for (size_t i = 0; i < MIL_COUNT(marks); i++)
        if (accepts(p, marks[i]))
            possible[count++] = marks[i];
    mil_buffer list = {.arena = p->scratch};
    for (size_t i = 0; i < count; i++) {
        mil_put_list_separator(&list, i, count, "or");
        mil_putf(&list, "`%s`", mil_token_spelling(possible[i]));
    }
    return mil_buffer_string(&list);
}

// Faults of a single token

static const char template_advice[] =
    "this is a template, or its generator skipped the formatting (a missing `f` before a Python "
    "string?); check the text that it should produce";

static bool is_name_byte(char c) {
    return c == '_' || mil_is_digit(c) || (mil_lower(c) >= 'a' && mil_lower(c) <= 'z');
}

// printf's `%d`, Python's and Rust's `{dim}`, the shell's `${dim}` and Swift's `\(dim)`.
static size_t placeholder_length(const char *text) {
    if (text[0] == '%') {
        size_t length = 1 + strspn(text + 1, "0123456789.lzh");
        bool converts = text[length] && strchr("adefgisu@", text[length]);
        return converts && !is_name_byte(text[length + 1]) ? length + 1 : 0;
    }
    bool is_swift = text[0] == '\\' && text[1] == '(';
    size_t opening = is_swift || (text[0] == '$' && text[1] == '{') ? 2 : text[0] == '{';
    if (!opening || !is_name_byte(text[opening]) || mil_is_digit(text[opening]))
        return 0;
    for (size_t at = opening; at < LONGEST_PLACEHOLDER && !strchr("\",;\n", text[at]); at++)
        if (text[at] == (is_swift ? ')' : '}'))
            return at + 1;
    return 0;
}

bool mil_report_placeholder(mil_parser *p, uint32_t offset) {
    size_t length = placeholder_length(p->program->source.text + offset);
    if (length && !p->saw_placeholder) {
        mil_span span = {offset, offset + (uint32_t)length};
        mil_diagnostic *fault =
            mil_fault(p, &mil_rule_syntax_placeholder, span,
                      "`%s` is a format placeholder that was never filled in", mil_quote(p, span));
        mil_help(fault, "%s", template_advice);
        p->saw_placeholder = true;
    }
    return length;
}

// A format string doubles every brace. Nothing after that is worth parsing.
static bool report_doubled_brace(mil_parser *p) {
    if (p->token.kind != MIL_TOKEN_LBRACE || p->previous.kind != MIL_TOKEN_LBRACE ||
        p->previous.span.end != p->token.span.start || p->group_depth)
        return false;
    mil_diagnostic *fault =
        mil_fault(p, &mil_rule_syntax_placeholder, mil_span_join(p->previous.span, p->token.span),
                  "`{{` is how a format string writes `{`: this one was never filled in");
    mil_help(fault, "%s", template_advice);
    p->halted = true;
    return true;
}

static void report_stray(mil_parser *p) {
    mil_span span = p->token.span;
    size_t at = 0;
    uint32_t character = mil_utf8_next(mil_text_at(p, span), &at);
    const mil_rule *rule = &mil_rule_syntax_invalid_token;
    mil_diagnostic *fault;
    if (character == MIL_BAD_CHARACTER)
        fault = mil_fault(p, rule, span, "the byte 0x%02X is not text",
                          (unsigned char)*mil_text_at(p, span).data);
    else if (character <= ' ' || character >= 0x7F)
        fault = mil_fault(p, rule, span, "the character U+%04X has no place outside a string",
                          character);
    else
        fault = mil_fault(p, rule, span, "expected %s, found `%c`", expected(p), (char)character);
    if (character == '#')
        mil_help(fault, "a comment starts with `//`");
    else if (character == '\'')
        mil_help(fault, "strings take double quotes");
    else if (character == '%')
        mil_help(fault, "names have no `%%` in MIL text; that is how coremltools prints them");
    else if (character && character < 0x7F && strchr("+-*/", (int)character))
        mil_help(fault,
                 "MIL has no operators: write the number itself, or use an op such as `add`");
}

static bool continues_name(const mil_parser *p) {
    mil_token_kind kind = p->token.kind;
    char first = *mil_text_at(p, p->token.span).data;
    return p->previous.kind == MIL_TOKEN_ID && p->previous.span.end == p->token.span.start &&
           (kind == MIL_TOKEN_DOT || kind == MIL_TOKEN_BAD_NUMBER || first == '-' || first == '/');
}

static bool report_bad_token(mil_parser *p) {
    mil_span span = p->token.span;
    const mil_rule *rule = &mil_rule_syntax_invalid_token;
    if (continues_name(p) && p->token.kind != MIL_TOKEN_ARROW) {
        mil_help(mil_fault(p, rule, span, "a name cannot hold `%c`", *mil_text_at(p, span).data),
                 "names are made of letters, digits, `_` and `@`");
        return true;
    }
    switch (p->token.kind) {
    case MIL_TOKEN_STRAY: report_stray(p); return true;
    case MIL_TOKEN_OPEN_STRING:
        mil_help(mil_fault(p, rule, span, "this string has no closing quote"), "end it with `\"`");
        return true;
    case MIL_TOKEN_OPEN_COMMENT:
        span.end = span.start + 2;
        mil_help(mil_fault(p, rule, span, "this comment is never closed"), "end it with `*/`");
        return true;
    case MIL_TOKEN_BAD_NUMBER:
        mil_help(
            mil_fault(p, rule, span, "`%s` is neither a number nor a name", mil_quote(p, span)),
            "numbers look like `3`, `-0.5`, `1e-6` or `0x1.8p-3`; a name cannot start with a "
            "digit");
        return true;
    default: return false;
    }
}

// Faults in the order of tokens

static const char *nearest_type(mil_text name) {
    static const char *const aliases[][2] = {
        {"float16", "fp16"}, {"half", "fp16"},     {"f16", "fp16"},    {"float", "fp32"},
        {"float32", "fp32"}, {"f32", "fp32"},      {"double", "fp64"}, {"float64", "fp64"},
        {"int", "int32"},    {"bfloat16", "bf16"}, {"i32", "int32"},   {"str", "string"}};
    for (size_t i = 0; i < MIL_COUNT(aliases); i++)
        if (mil_text_is(name, aliases[i][0]))
            return aliases[i][1];
    mil_nearest nearest = mil_nearest_to(name);
    for (mil_type_kind kind = MIL_TYPE_TENSOR; kind <= MIL_TYPE_PIXEL_BUFFER; kind++)
        mil_nearest_offer(&nearest, mil_type_kind_name(kind));
    for (int dtype = 0; dtype < MIL_DTYPE_COUNT; dtype++)
        mil_nearest_offer(&nearest, mil_dtype_name((mil_dtype)dtype));
    return nearest.best;
}

static bool previous_starts_statement(const mil_parser *p) {
    return p->frame_depth &&
           mil_token_after(p, p->frames[p->frame_depth - 1].statement_start).span.start ==
               p->previous.span.start;
}

// A misspelt type reads as a name, so the error may show only at the next token or two.
static bool report_unknown_type(mil_parser *p) {
    mil_token word = p->token;
    mil_token_kind kind = p->token.kind;
    if (p->previous.kind == MIL_TOKEN_LANGLE && kind == MIL_TOKEN_DTYPE)
        word = p->before_previous;
    else if (kind != MIL_TOKEN_ID || !accepts(p, MIL_TOKEN_DTYPE))
        word = p->previous;
    const char *nearest =
        word.kind == MIL_TOKEN_ID ? nearest_type(mil_text_at(p, word.span)) : NULL;
    bool is_in_place_of_type = word.span.start != p->previous.span.start ||
                               (kind == MIL_TOKEN_ID && previous_starts_statement(p)) ||
                               kind == MIL_TOKEN_LPAREN || kind == MIL_TOKEN_LANGLE;
    if (!nearest || !is_in_place_of_type)
        return false;
    mil_diagnostic *fault = mil_fault(p, &mil_rule_syntax_type, word.span, "there is no type `%s`",
                                      mil_quote(p, word.span));
    mil_help(fault, "did you mean `%s`?", nearest);
    mil_fix(fault, MIL_FIX_UNSAFE, word.span, "%s", nearest);
    return true;
}

static bool report_known_slip(mil_parser *p) {
    const mil_rule *rule = &mil_rule_syntax_unexpected_token;
    mil_token_kind kind = p->token.kind, previous = p->previous.kind;
    bool closes = kind == MIL_TOKEN_RPAREN || kind == MIL_TOKEN_RBRACKET ||
                  kind == MIL_TOKEN_RBRACE || kind == MIL_TOKEN_RANGLE;
    if (closes && previous == MIL_TOKEN_COMMA) {
        mil_diagnostic *fault =
            mil_fault(p, rule, p->previous.span, "expected %s after this `,`", expected(p));
        mil_help(fault, "MIL allows no comma after the last item");
        mil_fix(fault, MIL_FIX_UNSAFE, p->previous.span, "%s", "");
        return true;
    }
    if (kind == MIL_TOKEN_EQUALS && previous == MIL_TOKEN_ID && previous_starts_statement(p)) {
        const char *name = mil_quote(p, p->previous.span);
        mil_help(mil_fault(p, rule, p->previous.span, "the result `%s` has no type", name),
                 "every result declares its own: `tensor<fp16, [1, 8]> %s = …`", name);
        return true;
    }
    bool is_about_braces = kind == MIL_TOKEN_COMMA || kind == MIL_TOKEN_LBRACE ||
                           kind == MIL_TOKEN_RBRACE || previous == MIL_TOKEN_LBRACE ||
                           (kind == MIL_TOKEN_RPAREN && accepts(p, MIL_TOKEN_RBRACE));
    return (is_about_braces && mil_slip_braces(p, p->token.span)) || report_unknown_type(p);
}

static void add_advice(mil_parser *p, mil_diagnostic *fault) {
    mil_token_kind kind = p->token.kind;
    if (!p->previous.kind)
        mil_help(fault, "a MIL file starts with `program(1.3)`, and has its functions in `{ }`");
    else if (p->previous.kind == MIL_TOKEN_EQUALS && mil_token_starts_type(kind))
        mil_help(fault, "a statement declares its results once, then calls an op; a constant is "
                        "`const()[val = …]`");
    else if (kind == MIL_TOKEN_SEMICOLON && accepts(p, MIL_TOKEN_SKIPPED_STATEMENT))
        mil_help(fault, "remove this `;`");
    else if (accepts(p, MIL_TOKEN_ARROW) || (kind == MIL_TOKEN_FUNC && p->in_function))
        mil_help(fault, "a function ends with its outputs: `} -> (y);`");
    else if (kind == MIL_TOKEN_COMMA && p->group_depth && accepts(p, MIL_TOKEN_RPAREN))
        mil_help(fault, "several elements go in brackets: `tensor<int32, [2]>([1, 2])`");
}

static void report_early_end(mil_parser *p) {
    mil_diagnostic *fault = mil_fault(p, &mil_rule_syntax_truncated, end_of_previous(p),
                                      p->in_function ? "the file ends in the middle of a function"
                                                     : "the file ends where %s should follow",
                                      expected(p));
    if (accepts(p, MIL_TOKEN_FUNC)) {
        mil_help(fault, "close the program with `}`");
        mil_fix(fault, MIL_FIX_UNSAFE, end_of_previous(p), "\n}");
    } else {
        mil_help(fault, "it seems to have been cut short; write or fetch it again");
    }
}

// When the next statement or function begins too early, the fault is at the end of the last line.
static bool blames_previous_line(const mil_parser *p) {
    mil_token_kind kind = p->token.kind;
    return p->in_function && mil_starts_line(&p->program->source, p->token.span.start) &&
           (mil_token_starts_type(kind) || kind == MIL_TOKEN_RBRACE || kind == MIL_TOKEN_FUNC);
}

void mil_report_syntax_error(mil_parser *p) {
    if (p->token.kind == MIL_TOKEN_END ||
        (p->token.span.end == p->program->source.length && p->has_head && !p->has_end &&
         p->token.kind != MIL_TOKEN_RBRACE && p->token.kind != MIL_TOKEN_OPEN_COMMENT)) {
        report_early_end(p);
        return;
    }
    if (report_doubled_brace(p) || mil_report_placeholder(p, p->token.span.start) ||
        (p->previous.kind == MIL_TOKEN_LBRACE && mil_report_placeholder(p, p->previous.span.start)))
        return;
    bool is_python_dict = mil_text_is(mil_text_at(p, p->token.span), ":");
    if ((is_python_dict && mil_slip_braces(p, p->token.span)) || report_bad_token(p) ||
        report_known_slip(p))
        return;
    bool is_late = blames_previous_line(p);
    mil_diagnostic *fault = mil_fault(
        p, &mil_rule_syntax_unexpected_token, is_late ? end_of_previous(p) : p->token.span,
        "expected %s, found %s`%s`%s", expected(p),
        !is_late && mil_token_is_reserved_word(p->token.kind) && accepts(p, MIL_TOKEN_ID)
            ? "the reserved word "
            : "",
        mil_quote(p, p->token.span), is_late ? " on the next line" : "");
    add_advice(p, fault);
}

// The `<` that a missing `>` would close, within the statement or head that is being read.
static mil_span unclosed_angle(const mil_parser *p) {
    uint32_t start = p->frame_depth   ? p->frames[p->frame_depth - 1].statement_start
                     : p->in_function ? p->function.span.start
                                      : 0;
    mil_lexer lexer = mil_lexer_at(&p->program->source, start, p->program->minor_version);
    mil_span open[MIL_MAX_NESTING] = {0};
    size_t depth = 0;
    for (mil_token token; (token = mil_lex_code(&lexer)).span.start < p->token.span.start;) {
        if (token.kind == MIL_TOKEN_LANGLE)
            open[depth++ % MIL_MAX_NESTING] = token.span;
        if (token.kind == MIL_TOKEN_RANGLE && depth)
            depth--;
    }
    return depth ? open[(depth - 1) % MIL_MAX_NESTING] : p->previous.span;
}

void mil_report_missing_token(mil_parser *p, mil_token_kind missing) {
    const char *mark = mil_token_spelling(missing), *found = mil_quote(p, p->token.span);
    mil_span gap = end_of_previous(p);
    mil_diagnostic *fault;
    if (missing == MIL_TOKEN_RANGLE) {
        fault = mil_fault(p, &mil_rule_syntax_unclosed_type, gap,
                          "expected `>` before `%s`: a `<` is still open", found);
        if (fault)
            mil_relate(fault, unclosed_angle(p), "it opens here");
    } else if (missing == MIL_TOKEN_SEMICOLON) {
        fault = mil_fault(p, &mil_rule_syntax_unexpected_token, gap,
                          "expected `;` at the end of the %s",
                          p->frame_depth ? "statement" : "function");
    } else {
        fault = mil_fault(p, &mil_rule_syntax_unexpected_token, gap, "expected `%s` before `%s`",
                          mark, found);
    }
    mil_help(fault, "put `%s` after `%s`", mark, mil_quote(p, p->previous.span));
    bool is_certain = missing == MIL_TOKEN_RANGLE || missing == MIL_TOKEN_SEMICOLON;
    mil_fix(fault, is_certain ? MIL_FIX_SAFE : MIL_FIX_UNSAFE, gap, "%s", mark);
}
