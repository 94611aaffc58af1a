#include "parser/parser.h"

#include "parser/actions.h"
#include "parser/engine.h"
#include "parser/recovery.h"
#include "parser/repair.h"
#include "parser/scope.h"

const char *mil_quote(mil_parser *p, mil_span span) {
    return mil_excerpt(p->scratch, mil_text_at(p, span));
}

mil_token mil_token_after(const mil_parser *p, uint32_t offset) {
    mil_lexer lexer = p->lexer;
    lexer.scanner.cursor = lexer.text + offset;
    return mil_lex_code(&lexer);
}

mil_diagnostic *mil_fault(mil_parser *p, const mil_rule *rule, mil_span span, const char *format,
                          ...) {
    p->statement_broken = true;
    if (p->halted || (p->has_guessed && rule != &mil_rule_input_limit))
        return NULL;
    if (mil_rule_in_family(rule, "syntax/") && span.end > p->quiet_until)
        p->quiet_until = span.end;
    va_list arguments;
    va_start(arguments, format);
    mil_diagnostic *fault =
        mil_vdiagnose(&p->program->diagnostics, rule, MIL_ERROR, span, format, arguments);
    va_end(arguments);
    return fault;
}

void mil_exceed(mil_parser *p, mil_span span, const char *what, int limit) {
    mil_fault(p, &mil_rule_input_limit, span, "%s is over milgate's limit of %d", what, limit);
    p->halted = true;
}

void mil_on_too_deep(mil_parser *p) {
    mil_exceed(p, p->token.span, "the depth of nesting", MIL_MAX_NESTING);
}

void mil_require_version(mil_parser *p, unsigned version, mil_span span, const char *what) {
    if (p->program->minor_version >= version || p->asked_for_version)
        return;
    p->asked_for_version = true;
    mil_diagnostic *fault = mil_fault(p, &mil_rule_syntax_version, span,
                                      "%s needs version 1.%u, but the program is version 1.%u",
                                      what, version, p->program->minor_version);
    mil_relate(fault, p->version_span, "the version is set here");
    mil_help(fault, "start the file with `program(1.%d)`", MIL_VERSION_LATEST);
    mil_fix(fault, MIL_FIX_UNSAFE, p->version_span, "1.%d", MIL_VERSION_LATEST);
}

static void take_long_token(mil_parser *p) {
    mil_token_kind kind = p->token.kind;
    if (kind == MIL_TOKEN_ID || kind == MIL_TOKEN_INT || kind == MIL_TOKEN_FLOAT)
        mil_exceed(p, p->token.span, "the length of this name or number", MIL_MAX_NAME_BYTES);
}

static void give_token(mil_parser *p) {
    mil_token_kind kind = p->token.kind;
    bool starts_phrase = kind == MIL_TOKEN_TENSOR || kind == MIL_TOKEN_DTYPE;
    if (starts_phrase && p->takes_shortcuts && mil_take_known_phrase(p))
        return;
    mil_lemon(p->engine, kind, p->token);
    if (p->rejected)
        mil_recover(p);
    else if (!p->takes_shortcuts || p->halted)
        return;
    else if (kind == MIL_TOKEN_SEMICOLON && p->frame_depth)
        mil_take_known_statements(p);
    else if (kind == MIL_TOKEN_COMMA && p->group_depth)
        mil_take_elements(p);
}

static void read_tokens(mil_parser *p) {
    while (!p->halted) {
        mil_token token = mil_lex(&p->lexer);
        if (token.kind == MIL_TOKEN_COMMENT) {
            MIL_PUSH(p->program->arena, p->program->comments, token.span);
            continue;
        }
        p->before_previous = p->previous;
        p->previous = p->token;
        p->token = token;
        if (token.span.end - token.span.start > MIL_MAX_NAME_BYTES)
            take_long_token(p);
        if (p->reserved_names.count)
            mil_recognise_reserved_name(p);
        give_token(p);
        if (token.kind == MIL_TOKEN_END)
            return;
    }
}

static void forget_meanings(mil_program *program) {
    for (size_t i = 0; i < program->functions.count; i++)
        ((mil_symbol *)program->functions.items[i].name)->meaning = NULL;
}

static void check_function_names(mil_program *program) {
    for (size_t i = 0; i < program->functions.count; i++) {
        mil_function *function = &program->functions.items[i];
        mil_symbol *name = (mil_symbol *)function->name;
        const mil_function *earlier = name->meaning;
        name->meaning = function;
        if (!earlier || !name->length)
            continue;
        mil_diagnostic *fault =
            mil_diagnose(&program->diagnostics, &mil_rule_mil_redefined_name, function->name_span,
                         "there is already a function called `%s`", name->text);
        mil_relate(fault, earlier->name_span, "the other is here");
        mil_help(fault, "give each function a name of its own");
    }
    forget_meanings(program);
}

static void parse(mil_program *program, bool takes_shortcuts) {
    mil_arena *scratch = mil_arena_child(program->arena);
    mil_parser *p = MIL_NEW(scratch, mil_parser, 1);
    p->program = program;
    p->scratch = scratch;
    p->takes_shortcuts = takes_shortcuts;
    p->lexer = mil_lexer_at(&program->source, 0, program->minor_version);
    p->suggestion_budget = MIL_SUGGESTION_BUDGET;
    p->engine = mil_arena_resize(scratch, NULL, 1, mil_engine_size());
    mil_lemonInit(p->engine, p);

    read_tokens(p);
    mil_abandon_function(p, program->source.length);
    check_function_names(program);
    if (!program->functions.count && !program->diagnostics.kept.count) {
        mil_diagnostic *fault = mil_diagnose(&program->diagnostics, &mil_rule_mil_no_function,
                                             p->previous.span, "the program has no function");
        mil_help(fault, "add one, such as `func main<ios18>(fp16 x) { … } -> (y);`");
    }
    mil_arena_free(scratch);
}

void mil_parse(mil_program *program) {
    parse(program, true);
}

void mil_parse_token_by_token(mil_program *program) {
    parse(program, false);
}
