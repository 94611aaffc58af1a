#include "parser/recovery.h"

#include "parser/actions.h"
#include "parser/engine.h"
#include "parser/repair.h"
#include "parser/scope.h"
#include "parser/syntax_error.h"

// Reads ahead over text that will not be parsed.
typedef struct {
    mil_parser *p;
    mil_lexer lexer;
    mil_token previous, token, next;
    uint32_t fault; // nothing that starts before this offset is a place to resume
} skipper;

static void step(skipper *s) {
    if (s->token.kind == MIL_TOKEN_ID && s->p->in_function &&
        s->token.span.end - s->token.span.start <= MIL_MAX_NAME_BYTES)
        mil_excuse_name(s->p, s->token.span);
    s->previous = s->token;
    s->token = s->next;
    s->next = mil_lex_code(&s->lexer);
}

static skipper skip_from(mil_parser *p, uint32_t offset) {
    skipper s = {.p = p, .lexer = p->lexer, .fault = p->token.span.start};
    s.lexer.scanner.cursor = s.lexer.text + offset;
    s.token = mil_lex_code(&s.lexer);
    s.next = mil_lex_code(&s.lexer);
    return s;
}

static bool at_function(const skipper *s) {
    return s->token.kind == MIL_TOKEN_FUNC && s->token.span.start >= s->fault &&
           (s->next.kind == MIL_TOKEN_ID || mil_token_is_reserved_word(s->next.kind));
}

// The next function, the brace that ends the program, or the end of the text.
static bool at_top_level(const skipper *s) {
    return s->token.kind == MIL_TOKEN_END || at_function(s) ||
           (s->token.kind == MIL_TOKEN_RBRACE && s->next.kind == MIL_TOKEN_END);
}

// A dict's braces never follow a closing bracket, and never precede a type or an arrow.
static bool at_block_open(const skipper *s) {
    bool follows_bracket =
        s->previous.kind == MIL_TOKEN_RPAREN || s->previous.kind == MIL_TOKEN_RBRACKET;
    return s->token.kind == MIL_TOKEN_LBRACE &&
           (mil_token_starts_type(s->next.kind) ||
            (follows_bracket &&
             (s->next.kind == MIL_TOKEN_ID || s->next.kind == MIL_TOKEN_RBRACE)));
}

static bool at_block_close(const skipper *s) {
    return s->token.kind == MIL_TOKEN_RBRACE && s->next.kind == MIL_TOKEN_ARROW;
}

static bool at_line_start(const skipper *s, mil_token token) {
    return mil_starts_line(&s->p->program->source, token.span.start);
}

static bool at_new_statement(const skipper *s) {
    mil_token_kind previous = s->previous.kind;
    bool could_end = previous == MIL_TOKEN_RPAREN || previous == MIL_TOKEN_RBRACKET ||
                     previous == MIL_TOKEN_OPEN_STRING || previous == MIL_TOKEN_ID ||
                     previous == MIL_TOKEN_STRAY;
    return could_end && mil_token_starts_type(s->token.kind) && at_line_start(s, s->token);
}

// A `;` may itself be the fault, in the middle of a statement.
static bool precedes_statement(const skipper *s) {
    if (s->next.kind == MIL_TOKEN_RBRACE || at_line_start(s, s->next))
        return true;
    mil_token_kind after = mil_token_after(s->p, s->next.span.end).kind;
    if (mil_token_starts_type(s->next.kind))
        return after == MIL_TOKEN_ID || after == MIL_TOKEN_LANGLE;
    return s->next.kind == MIL_TOKEN_ID && after == MIL_TOKEN_LPAREN;
}

// Gives the parser one token for all that was skipped, and reads on from where the skipper stands.
static void resume(const skipper *s, mil_token_kind skipped) {
    mil_parser *p = s->p;
    p->declarations.count = p->arguments.count = p->operands.count = p->bindings.count = 0;
    p->dims.count = p->members.count = p->properties.count = p->group_depth = 0;
    p->block_inputs = (mil_declared){0};
    mil_begin_statement(p);
    p->quiet_until = 0;
    p->lexer = s->lexer;
    p->lexer.scanner.cursor = p->lexer.text + s->token.span.start;
    p->token = s->previous;
    p->halted |= s->token.kind == MIL_TOKEN_END;
    mil_engine_unwind(p->engine, skipped);
    mil_lemon(p->engine, skipped, p->token);
    p->halted |= p->rejected;
}

static void skip_function(skipper *s) {
    while (!at_top_level(s))
        step(s);
    mil_abandon_function(s->p, s->token.span.start);
    resume(s, MIL_TOKEN_SKIPPED_FUNCTION);
}

static void skip_head(mil_parser *p) {
    skipper s = skip_from(p, p->token.span.start);
    bool lacks_braces = !p->previous.kind || at_function(&s);
    while (s.token.kind != MIL_TOKEN_END && !at_function(&s))
        step(&s);
    p->has_head = true;
    p->lacks_braces = lacks_braces;
    resume(&s, MIL_TOKEN_SKIPPED_HEAD);
}

// Skips to the function's body, so that its statements are still checked.
static void skip_signature(mil_parser *p) {
    if (!p->in_function)
        mil_on_function(p, p->previous.span, (mil_span){p->token.span.start, p->token.span.start});
    p->function.broken = true;
    skipper s = skip_from(p, p->function.span.end);
    for (; !at_top_level(&s); step(&s)) {
        bool opens_body =
            at_block_open(&s) || (s.token.kind == MIL_TOKEN_LBRACE && at_line_start(&s, s.next) &&
                                  s.next.kind != MIL_TOKEN_LBRACE);
        if (opens_body && s.token.span.start >= s.fault) {
            resume(&s, MIL_TOKEN_SKIPPED_SIGNATURE);
            return;
        }
    }
    skip_function(&s);
}

static void skip_statement(mil_parser *p) {
    mil_frame *frame = &p->frames[p->frame_depth - 1];
    p->function.broken = true;
    p->blocks.count = frame->blocks;
    mil_note_return(p);
    mil_forget_unresolved(p, frame->statement_start);
    skipper s = skip_from(p, frame->statement_start);
    size_t depth = 0;
    for (bool ended = false; !ended; step(&s)) {
        bool is_past_fault = s.token.span.start >= s.fault;
        if (at_top_level(&s) && is_past_fault) {
            p->doubts_braces = true;
            skip_function(&s);
            return;
        }
        if (!depth && is_past_fault && (at_block_close(&s) || at_new_statement(&s)))
            break;
        depth += at_block_open(&s);
        depth -= depth && at_block_close(&s);
        ended = !depth && is_past_fault && s.token.kind == MIL_TOKEN_SEMICOLON &&
                precedes_statement(&s);
    }
    frame->statement_start = s.token.span.start;
    resume(&s, MIL_TOKEN_SKIPPED_STATEMENT);
}

static bool follows_from_reported_fault(const mil_parser *p) {
    mil_token_kind kind = p->token.kind;
    bool is_after_body = p->has_end || (p->in_function && !p->frame_depth && p->bodies.count);
    if (p->doubts_braces && (kind == MIL_TOKEN_END || kind == MIL_TOKEN_FUNC || is_after_body))
        return true;
    const mil_group *value = p->group_depth ? p->groups[p->group_depth - 1].value : NULL;
    return p->has_guessed || (p->quiet_until && p->quiet_until >= p->previous.span.end) ||
           (value && value->malformed) || p->has_positional ||
           (p->has_return && p->previous.kind == MIL_TOKEN_RBRACE) ||
           (p->lacks_braces && kind == MIL_TOKEN_END);
}

static bool is_brace_or_arrow(mil_token_kind kind) {
    return kind == MIL_TOKEN_LBRACE || kind == MIL_TOKEN_RBRACE || kind == MIL_TOKEN_ARROW;
}

// What the fault may have cost, so that missing it later is no second fault.
static void note_losses(mil_parser *p) {
    bool follows_type = p->previous.kind == MIL_TOKEN_RANGLE || p->previous.kind == MIL_TOKEN_DTYPE;
    if (follows_type && p->in_function && mil_engine_accepts(p->engine, MIL_TOKEN_ID) &&
        (p->token.kind == MIL_TOKEN_EQUALS ||
         mil_token_after(p, p->token.span.end).kind != MIL_TOKEN_ID))
        p->lost_names++;
    if (p->in_function && !p->group_depth)
        p->doubts_braces |= is_brace_or_arrow(p->token.kind) ||
                            is_brace_or_arrow(p->previous.kind) ||
                            mil_engine_accepts(p->engine, MIL_TOKEN_LBRACE);
}

void mil_recover(mil_parser *p) {
    if (p->halted || mil_repair_token(p))
        return;
    if (!follows_from_reported_fault(p)) {
        if (mil_insert_missing_token(p))
            return;
        mil_report_syntax_error(p);
    }
    p->rejected = false;
    note_losses(p);

    if (p->frame_depth > 1 && p->frames[p->frame_depth - 1].closed) {
        // A fault in a nested block's outputs breaks the statement that owns it.
        mil_on_block(p, p->token.span);
        mil_engine_drop_block(p->engine);
    }
    if (p->has_end) {
        p->halted = true;
    } else if (!p->has_head) {
        skip_head(p);
    } else if (p->frame_depth && !p->frames[p->frame_depth - 1].closed) {
        skip_statement(p);
    } else if (p->in_function ? !p->frame_depth && !p->bodies.count
                              : p->previous.kind == MIL_TOKEN_FUNC) {
        skip_signature(p);
    } else {
        mil_forget_unresolved(p, p->previous.span.start);
        skipper s = skip_from(p, p->token.span.start);
        skip_function(&s);
    }
}
