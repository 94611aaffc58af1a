// Feeds the tokens to the generated parser.
#include "parser/parse.h"

#include "parser/actions.h"
#include "parser/engine.h"
#include "parser/recovery.h"
#include "parser/repair.h"
#include "parser/scope.h"
#include "parser/shortcuts.h"

static void take_long_token(mil_parser *p) {
    mil_token_kind kind = p->token.kind;
    if (kind == MIL_TOKEN_ID || kind == MIL_TOKEN_INT || kind == MIL_TOKEN_FLOAT)
        mil_exceed(p, p->token.span, "the length of this name or number", MIL_MAX_NAME_BYTES);
}

static bool take_shortcut(mil_parser *p, mil_token_kind kind) {
    if (kind != MIL_TOKEN_ID)
        return (kind == MIL_TOKEN_TENSOR || kind == MIL_TOKEN_DTYPE) && mil_take_cached_spelling(p);
    mil_token_kind previous = p->previous.kind;
    return (previous == MIL_TOKEN_LPAREN || previous == MIL_TOKEN_LBRACKET ||
            previous == MIL_TOKEN_COMMA) &&
           mil_take_named_item(p);
}

static void read_tokens(mil_parser *p, bool takes_shortcuts) {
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
            token.kind = mil_recognise_reserved_name(p);
        if (takes_shortcuts && take_shortcut(p, token.kind))
            continue;
        mil_lemon(p->engine, token.kind, token);
        if (p->rejected)
            mil_recover(p);
        else if (token.kind == MIL_TOKEN_COMMA && p->group_depth && takes_shortcuts && !p->halted)
            mil_take_elements(p);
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
    p->lexer = mil_lexer_at(&program->source, 0, program->minor_version);
    p->suggestion_budget = MIL_SUGGESTION_BUDGET;
    if (program->diagnostics.cap == SIZE_MAX) // every finding is wanted, with its fix
        p->suggestion_budget += (size_t)program->source.length * MIL_SUGGESTIONS_PER_BYTE;
    p->engine = mil_arena_resize(scratch, NULL, 1, mil_engine_size());
    mil_lemonInit(p->engine, p);

    read_tokens(p, takes_shortcuts);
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
