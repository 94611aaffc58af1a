#include "fix/graph_edits.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "ast/printer.h"
#include "fix/comments.h"
#include "graph/edit.h"
#include "graph/insert.h"
#include "lexer/lexer.h"
#include "ops/query.h"

// What the edit leaves at one statement as written. What it made and took back again is not there.
typedef struct {
    mil_span span;          // empty for the end of the block
    const mil_op *inserted; // the first of the new ops before it, or NULL
    const mil_op *erased;   // as written, or NULL
    const mil_op *heir;     // or NULL
} statement_change;

typedef struct {
    mil_arena *arena;
    const mil_program *program;
    const mil_graph *graph;
    const mil_block *block; // the one that runs
    MIL_VECTOR(statement_change) statements;
    mil_edits edits;
    mil_buffer outputs;
} editor;

static void add_edit(editor *e, mil_span span, const char *replacement) {
    MIL_PUSH(e->arena, e->edits, (mil_edit){span, replacement});
    mil_keep_comments(e->arena, e->program, &MIL_LAST(e->edits));
}

static mil_span point(uint32_t offset) {
    return (mil_span){offset, offset};
}

static const char *line_break_at(const editor *e, uint32_t offset) {
    const mil_source *source = &e->program->source;
    if (!mil_starts_line(source, offset))
        return " ";
    return mil_arena_printf(e->arena, "\n%.*s", MIL_TEXT_ARGS(mil_indent_at(source, offset)));
}

// A new op has the span of the statement that it goes before. An heir takes that statement over.
static bool is_inserted_at(const editor *e, const mil_op *op, mil_span statement) {
    return op && mil_op_is_new(e->graph, op) && !mil_op_origin(op) &&
           op->span.start == statement.start;
}

static const char *inserted_text(const editor *e, const mil_op *start, const char *first,
                                 const char *between, const char *last) {
    mil_buffer out = {.arena = e->arena};
    for (const mil_op *op = start; is_inserted_at(e, op, start->span); op = mil_op_next(op)) {
        mil_put(&out, op == start ? first : between);
        mil_print_statement(&out, op, e->program->minor_version);
    }
    mil_put(&out, last);
    return mil_buffer_string(&out);
}

static void place_at_end(editor *e, const mil_op *inserted) {
    const mil_source *source = &e->program->source;
    const mil_op *last = e->block->op_count ? e->block->ops[e->block->op_count - 1] : NULL;
    mil_lexer lexer = mil_lexer_at(source, last ? last->span.end : e->block->span.start + 1,
                                   e->program->minor_version);
    uint32_t brace = mil_lex_code(&lexer).span.start;
    if (!mil_starts_line(source, brace)) {
        add_edit(e, point(brace), inserted_text(e, inserted, "", " ", " "));
        return;
    }
    mil_text indent = mil_indent_at(source, last ? last->span.start : brace);
    const char *between = mil_arena_printf(e->arena, "\n%.*s%*s", MIL_TEXT_ARGS(indent),
                                           last ? 0 : MIL_INDENT_STEP, "");
    add_edit(e, point(brace - (uint32_t)mil_indent_at(source, brace).length),
             inserted_text(e, inserted, between + 1, between, "\n"));
}

// A constant whose elements changed is edited where they stand, however many others it has.
static void edit_elements(editor *e, const mil_value *old, const mil_value *new) {
    mil_cursor cursor = mil_value_cursor(old);
    mil_elements elements = mil_value_elements(new);
    mil_text element;
    for (double number;
         mil_cursor_element(&cursor, &element) && mil_next_float(&elements, &number);) {
        double was = mil_element_float(element, old->type->dtype);
        if (was == number || (isnan(was) && isnan(number)))
            continue;
        mil_buffer text = {.arena = e->arena};
        mil_put_decimal(&text, number, DBL_DECIMAL_DIG);
        if (!strpbrk(mil_buffer_string(&text), ".en"))
            mil_put(&text, ".0");
        uint32_t start = (uint32_t)(element.data - e->program->source.text);
        add_edit(e, (mil_span){start, start + (uint32_t)element.length}, mil_buffer_string(&text));
    }
}

static bool can_edit_elements(const mil_value *old, const mil_value *new) {
    return old && new && old->form == MIL_VALUE_INLINE && new->form != MIL_VALUE_BLOB &&
           mil_type_equal(old->type, new->type) && mil_type_is_tensor(old->type) &&
           mil_dtype_is_float(old->type->dtype);
}

static bool is_same_operand(const mil_operand *a, const mil_operand *b) {
    return a->variable && b->variable ? a->variable->name == b->variable->name
                                      : a->value == b->value;
}

// Whether the heir is the op again, but for the elements of constants written in it.
static bool has_same_form(const mil_op *op, const mil_op *heir) {
    if (heir->name != op->name || heir->argument_count != op->argument_count)
        return false;
    for (uint32_t i = 0; i < op->argument_count; i++) {
        const mil_argument *old = &op->arguments[i], *new = &heir->arguments[i];
        if (old->name != new->name || old->operand_count != 1 || new->operand_count != 1 ||
            (!is_same_operand(old->operands, new->operands) &&
             !can_edit_elements(old->operands->value, new->operands->value)))
            return false;
    }
    return true;
}

static bool has_parameters_in_brackets(const mil_op *op) {
    for (uint32_t i = 0; i < op->attributes.count; i++)
        if (mil_is_parameter_of(op, &op->attributes.items[i]))
            return true;
    return false;
}

static void hand_over(editor *e, const mil_op *op, const mil_op *heir) {
    const mil_value *old = mil_op_attribute(op, MIL_ARG_val);
    const mil_value *new = mil_op_attribute(heir, MIL_ARG_val);
    bool keeps_brackets = !has_parameters_in_brackets(op) && !has_parameters_in_brackets(heir);
    if (can_edit_elements(old, new)) {
        edit_elements(e, old, new);
    } else if (keeps_brackets && has_same_form(op, heir)) {
        for (uint32_t i = 0; i < op->argument_count; i++)
            if (!is_same_operand(op->arguments[i].operands, heir->arguments[i].operands))
                edit_elements(e, op->arguments[i].operands->value,
                              heir->arguments[i].operands->value);
    } else if (keeps_brackets) {
        mil_buffer call = {.arena = e->arena};
        mil_print_call(&call, heir, e->program->minor_version);
        add_edit(e, (mil_span){op->name_start, op->arguments_end + 1}, mil_buffer_string(&call));
    } else {
        mil_buffer statement = {.arena = e->arena};
        mil_print_statement(&statement, heir, e->program->minor_version);
        add_edit(e, op->span, mil_buffer_string(&statement));
    }
}

static void edit_statement(editor *e, const statement_change *change) {
    if (change->inserted && !change->span.end) {
        place_at_end(e, change->inserted);
        return;
    }
    const char *gap = line_break_at(e, change->span.start);
    if (change->erased && !change->heir) {
        if (change->inserted)
            add_edit(e, change->span, inserted_text(e, change->inserted, "", gap, ""));
        else
            add_edit(e, mil_span_to_delete(&e->program->source, change->span), "");
        return;
    }
    if (change->inserted)
        add_edit(e, point(change->span.start), inserted_text(e, change->inserted, "", gap, gap));
    if (change->heir)
        hand_over(e, change->erased, change->heir);
}

static int compare_statements(const void *left, const void *right) {
    const statement_change *a = left, *b = right;
    return (a->span.start > b->span.start) - (a->span.start < b->span.start);
}

// Each part of a statement's change was noted on its own.
static void edit_statements(editor *e) {
    statement_change *part = e->statements.items;
    if (!part)
        return;
    qsort(part, e->statements.count, sizeof *part, compare_statements);
    for (const statement_change *end = part + e->statements.count; part < end;) {
        statement_change whole = {part->span};
        for (; part < end && part->span.start == whole.span.start; part++) {
            whole.inserted = part->inserted ? part->inserted : whole.inserted;
            whole.erased = part->erased ? part->erased : whole.erased;
            whole.heir = part->heir ? part->heir : whole.heir;
        }
        edit_statement(e, &whole);
    }
}

static void note_insertion(editor *e, const mil_op *op) {
    if (mil_op_is_erased(op))
        return;
    if (mil_op_origin(op))
        MIL_PUSH(e->arena, e->statements, (statement_change){op->span, .heir = op});
    else if (!is_inserted_at(e, mil_op_previous(op), op->span))
        MIL_PUSH(e->arena, e->statements, (statement_change){op->span, .inserted = op});
}

static void note_erasure(editor *e, const mil_op *op) {
    if (!mil_op_is_new(e->graph, op))
        MIL_PUSH(e->arena, e->statements,
                 (statement_change){op->span, .erased = mil_op_origin(op)});
}

static void redirect(editor *e, const mil_graph_change *change) {
    const mil_op *user = change->use->user;
    const mil_operand *operand = change->use->operand;
    if (user && (mil_op_is_new(e->graph, user) || mil_op_is_erased(user)))
        return;
    mil_text written = mil_source_slice(&e->program->source, operand->span);
    if (written.length && !mil_text_equal(written, mil_symbol_text(operand->variable->name)))
        add_edit(e, operand->span, operand->variable->name->text);
}

// A use that was redirected twice has had the same edit twice.
static void drop_repeats(mil_edits *edits) {
    size_t kept = 0;
    for (size_t i = 0; i < edits->count; i++) {
        mil_span span = edits->items[i].span;
        if (!kept || span.start >= edits->items[kept - 1].span.end)
            edits->items[kept++] = edits->items[i];
    }
    edits->count = kept;
}

static void add_output(editor *e, const mil_variable *variable) {
    mil_putf(&e->outputs, "%s%s", e->outputs.length || e->block->output_count ? ", " : "",
             variable->name->text);
}

static void place_outputs(editor *e) {
    const mil_block *block = e->block;
    if (e->outputs.length)
        add_edit(e,
                 point(block->output_count ? block->outputs[block->output_count - 1].span.end
                                           : block->output_span.start + 1),
                 mil_buffer_string(&e->outputs));
}

static void follow(editor *e, const mil_graph_change *change) {
    unsigned version = e->program->minor_version;
    mil_buffer value = {.arena = e->arena};
    switch (change->kind) {
    case MIL_CHANGE_INSERT: note_insertion(e, change->op); break;
    case MIL_CHANGE_ERASE: note_erasure(e, change->op); break;
    case MIL_CHANGE_REDIRECT: redirect(e, change); break;
    case MIL_CHANGE_RETYPE:
        add_edit(e, change->variable->type_span,
                 mil_type_string(e->arena, change->variable->type, version));
        break;
    case MIL_CHANGE_ADD_OUTPUT: add_output(e, change->use->operand->variable); break;
    case MIL_CHANGE_SHAPES:
        mil_print_value(&value, change->value, version);
        add_edit(e, change->flexible->span, mil_buffer_string(&value));
        break;
    }
}

mil_edits mil_graph_text_edits(mil_arena *arena, const mil_program *program,
                               const mil_function *function, const mil_graph *graph) {
    editor e = {arena, program, graph, mil_function_block(function), .outputs = {.arena = arena}};
    const mil_graph_changes *changes = mil_graph_last_changes(graph);
    for (size_t i = 0; i < changes->count; i++)
        follow(&e, &changes->items[i]);
    edit_statements(&e);
    place_outputs(&e);
    mil_sort_edits(arena, &e.edits);
    drop_repeats(&e.edits);
    return e.edits;
}
