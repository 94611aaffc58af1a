// A statement that differs from an earlier one, its precedent, only in its parts: the result, the
// operands, and the values of its attributes. The text between the parts is the same byte for byte.
#include "base/hash.h"
#include "parser/actions.h"
#include "parser/shortcuts/reading.h"

enum { MOST_OPERANDS = 16, MOST_ATTRIBUTES = 8 };

// Nothing enters the tree until the whole statement has been recognised.
typedef struct {
    mil_reading r;
    uint32_t precedent_at;  // the place in the precedent that matches the reading's
    bool has_unknown_value; // which fails every other precedent too

    uint32_t result_hash, name_start, arguments_end;
    uint32_t argument_starts[MOST_OPERANDS];
    mil_operand operands[MOST_OPERANDS];
    mil_value operand_values[MOST_OPERANDS], attribute_values[MOST_ATTRIBUTES];
    mil_blob operand_blobs[MOST_OPERANDS], attribute_blobs[MOST_ATTRIBUTES];
} draft;

// Precedents are found by the text from their result to their `(`, which holds the op's name.
static const mil_op **precedents_for(const mil_reading *r) {
    return r->p->shortcuts.precedents[mil_hash_text(mil_text_before(r, '(')) % MIL_PRECEDENT_SETS];
}

static bool suits_as_precedent(const mil_parser *p, const mil_op *op) {
    // With no space before the `;`, take_statement knows where the last two tokens are.
    bool ends_plainly = !mil_is_space(p->lexer.text[op->span.end - 2]);
    size_t operand_count = 0;
    for (uint32_t i = 0; i < op->argument_count; i++)
        operand_count += op->arguments[i].operand_count;
    return mil_can_repeat(p, op->span) && op->result_count == 1 && !op->extras && ends_plainly &&
           operand_count <= MOST_OPERANDS && op->attributes.count <= MOST_ATTRIBUTES;
}

void mil_remember_statement(mil_parser *p, const mil_op *op) {
    if (!suits_as_precedent(p, op))
        return;
    mil_reading r = mil_reading_at(p, p->lexer.text + mil_variable_span(op->results).end);
    const mil_op **precedents = precedents_for(&r);
    memmove(precedents + 1, precedents, (MIL_PRECEDENTS_PER_SET - 1) * sizeof *precedents);
    precedents[0] = op;
}

// Reading

// Where an offset in the precedent falls, if no part lies before it that has yet to be read.
static uint32_t counterpart(const draft *d, uint32_t offset) {
    return d->r.at + (offset - d->precedent_at);
}

static bool read_up_to(draft *d, mil_span part) {
    mil_span between = {d->precedent_at, part.start};
    d->precedent_at = part.end;
    return mil_read_again(&d->r, between);
}

// A name that is undefined or broken is left to the grammar's actions.
static bool read_name_operand(draft *d, mil_operand *operand) {
    mil_span name;
    if (!mil_read_word(&d->r, MIL_TOKEN_ID, &name))
        return false;
    const mil_symbol *symbol =
        mil_symbol_find(&d->r.p->program->symbols, mil_text_at(d->r.p, name));
    *operand = (mil_operand){.variable = symbol ? symbol->meaning : NULL, .span = name};
    return operand->variable && operand->variable->type;
}

static bool read_operand(draft *d, const mil_operand *precedent, size_t index) {
    if (!read_up_to(d, precedent->span))
        return false;
    if (precedent->variable)
        return read_name_operand(d, &d->operands[index]);
    return mil_read_known_value(&d->r, &d->operand_values[index], &d->operand_blobs[index]);
}

static bool read_like(draft *d, const mil_op *precedent) {
    d->precedent_at = mil_variable_span(precedent->results).end;
    d->name_start = counterpart(d, precedent->name_start);
    for (uint32_t i = 0, index = 0; i < precedent->argument_count; i++) {
        const mil_argument *argument = &precedent->arguments[i];
        d->argument_starts[i] = counterpart(d, argument->name_start);
        for (uint32_t j = 0; j < argument->operand_count; j++)
            if (!read_operand(d, &argument->operands[j], index++))
                return false;
    }
    d->arguments_end = counterpart(d, precedent->arguments_end);
    for (uint32_t i = 0; i < precedent->attributes.count; i++) {
        if (!read_up_to(d, precedent->attributes.items[i].value.span))
            return false;
        d->has_unknown_value =
            !mil_read_known_value(&d->r, &d->attribute_values[i], &d->attribute_blobs[i]);
        if (d->has_unknown_value)
            return false;
    }
    return mil_read_again(&d->r, (mil_span){d->precedent_at, precedent->span.end});
}

// The precedent that the rest of the statement follows, or NULL.
static const mil_op *read_operation(draft *d) {
    const mil_op **precedents = precedents_for(&d->r);
    uint32_t start = d->r.at;
    d->has_unknown_value = false;
    for (size_t i = 0; i < MIL_PRECEDENTS_PER_SET && precedents[i] && !d->has_unknown_value; i++) {
        d->r.at = start;
        if (read_like(d, precedents[i]))
            return precedents[i];
    }
    return NULL;
}

// Building

static void keep_value(mil_program *program, mil_value *kept, const mil_value *read) {
    *kept = *read;
    if (read->form == MIL_VALUE_BLOB) {
        kept->blob = mil_arena_copy(program->arena, read->blob, 1, sizeof *read->blob);
        MIL_PUSH(program->arena, program->blobs, kept->blob);
    }
}

static mil_operand keep_operand(draft *d, const mil_operand *precedent, size_t index) {
    if (precedent->variable)
        return d->operands[index];
    mil_value *value = MIL_NEW(d->r.p->program->arena, mil_value, 1);
    keep_value(d->r.p->program, value, &d->operand_values[index]);
    return (mil_operand){.value = value, .span = value->span};
}

static const mil_argument *keep_arguments(draft *d, const mil_op *precedent) {
    mil_arena *arena = d->r.p->program->arena;
    mil_argument *arguments = MIL_NEW(arena, mil_argument, precedent->argument_count);
    for (uint32_t i = 0, index = 0; i < precedent->argument_count; i++) {
        const mil_argument *like = &precedent->arguments[i];
        mil_operand *operands = MIL_NEW(arena, mil_operand, like->operand_count);
        for (uint32_t j = 0; j < like->operand_count; j++)
            operands[j] = keep_operand(d, &like->operands[j], index++);
        arguments[i] =
            (mil_argument){like->name, operands, like->operand_count, d->argument_starts[i]};
    }
    return arguments;
}

static mil_attributes keep_attributes(draft *d, mil_attributes precedent) {
    mil_program *program = d->r.p->program;
    mil_attribute *items = MIL_NEW(program->arena, mil_attribute, precedent.count);
    for (uint32_t i = 0; i < precedent.count; i++) {
        items[i].name = precedent.items[i].name;
        keep_value(program, &items[i].value, &d->attribute_values[i]);
    }
    return (mil_attributes){items, precedent.count};
}

static void keep_statement(draft *d, const mil_op *precedent, mil_written_type type,
                           mil_span name) {
    mil_parser *p = d->r.p;
    mil_variable *result = MIL_NEW(p->program->arena, mil_variable, 1);
    mil_op *op = MIL_NEW(p->program->arena, mil_op, 1);
    op->name = precedent->name;
    op->name_start = d->name_start;
    op->arguments = precedent->argument_count ? keep_arguments(d, precedent) : NULL;
    op->argument_count = precedent->argument_count;
    op->arguments_end = d->arguments_end;
    op->attributes = keep_attributes(d, precedent->attributes);
    op->opset = (uint8_t)p->body.opset;
    result->name = mil_intern_expected(&p->program->symbols, mil_text_at(p, name), d->result_hash);
    result->type = type.type;
    result->type_span = type.span;
    result->name_start = name.start;
    mil_add_statement(p, (mil_declared){result, 1, type.span.start}, op, d->r.at);
}

static bool take_statement(draft *d) {
    mil_written_type type;
    mil_span name;
    mil_prefetch_text(&d->r);
    mil_read_spaces(&d->r);
    if (!mil_read_known_type(&d->r, &type) || !mil_read_word(&d->r, MIL_TOKEN_ID, &name))
        return false;
    d->result_hash = mil_expect_name(&d->r.p->program->symbols, mil_text_at(d->r.p, name));
    const mil_op *precedent = read_operation(d);
    if (!precedent)
        return false;
    keep_statement(d, precedent, type, name);
    mil_token_kind bracket = d->r.text[d->r.at - 2] == ']' ? MIL_TOKEN_RBRACKET : MIL_TOKEN_RPAREN;
    mil_catch_up(&d->r, (mil_token){{d->r.at - 2, d->r.at - 1}, bracket}, MIL_TOKEN_SEMICOLON);
    return true;
}

void mil_take_known_statements(mil_parser *p) {
    // The token also makes lemon finish the statement before.
    if (!mil_give_shortcut(p, MIL_TOKEN_KNOWN_STATEMENTS, p->token.span))
        return;
    draft d;
    d.r = mil_reading_at(p, p->lexer.scanner.cursor);
    while (take_statement(&d)) {
    }
}
