#include "mend/dead_code.h"

#include "driver/directive.h"
#include "lexer/lexer.h"
#include "ops/query.h"

typedef struct {
    mil_arena *arena;
    const mil_program *program;
    const mil_changes *changes;
    bool **is_commented; // by function, and then by op
    mil_edits edits;
} sweep;

static void mark_commented(sweep *s, uint32_t offset) {
    const mil_function *function = mil_function_at(s->program, offset);
    const mil_op *op = function ? mil_op_at(function, offset) : NULL;
    if (op)
        s->is_commented[function - s->program->functions.items][op->index] = true;
}

static void mark_subject(void *context, const mil_directive *directive) {
    mark_commented(context, directive->subject);
}

static void count_operands(int64_t *uses, const mil_operand *operands, uint32_t count, int step) {
    for (uint32_t i = 0; i < count; i++)
        if (operands[i].variable)
            uses[operands[i].variable->index] += step;
}

static void count_arguments(int64_t *uses, const mil_op *op, int step) {
    for (uint32_t i = 0; i < op->argument_count; i++)
        count_operands(uses, op->arguments[i].operands, op->arguments[i].operand_count, step);
}

// By variable. NULL if a fault may hide some.
static int64_t *count_uses(mil_arena *arena, const mil_function *function) {
    if (function->broken)
        return NULL;
    int64_t *uses = MIL_NEW(arena, int64_t, function->variable_count + 1);
    for (uint32_t i = 0; i < function->body_count; i++) {
        const mil_block *block = &function->bodies[i].block;
        count_operands(uses, block->outputs, block->output_count, 1);
    }
    for (uint32_t i = 0; i < function->op_count; i++) {
        const mil_op *op = function->ops[i];
        if (op->broken)
            return NULL;
        count_arguments(uses, op, 1);
        for (uint32_t b = 0; b < mil_op_block_count(op); b++)
            count_operands(uses, op->extras->blocks[b].outputs, op->extras->blocks[b].output_count,
                           1);
    }
    return uses;
}

static bool is_unused(const int64_t *uses, const mil_op *op) {
    for (uint32_t i = 0; i < op->result_count; i++)
        if (uses[op->results[i].index])
            return false;
    return true;
}

static bool may_have_effect(const mil_op *op) {
    for (uint32_t i = 0; i < op->argument_count; i++) {
        const mil_type *type = mil_operand_type(op->arguments[i].operands);
        if (!type || type->kind == MIL_TYPE_STATE)
            return true;
    }
    return !op->result_count || mil_op_block_count(op);
}

// The op before the rewrites; NULL for one that they made, or put in the place of another.
static const mil_op *earlier_op(const sweep *s, const mil_function *earlier, const mil_op *op) {
    const mil_op *old =
        mil_op_at(earlier, mil_origin_of(s->changes, op->results->name_start).start);
    if (!old || !old->result_count ||
        (mil_op_kind_of(old) && mil_op_kind_of(old) != mil_op_kind_of(op)))
        return NULL;
    mil_text name = mil_symbol_text(op->results->name);
    return mil_text_equal(mil_symbol_text(old->results->name), name) ? old : NULL;
}

// Last op first, so that what only dead ops read goes too.
static void sweep_function(sweep *s, const mil_function *earlier, const mil_function *function,
                           const bool *is_commented) {
    const int64_t *earlier_uses = count_uses(s->arena, earlier);
    int64_t *uses = earlier_uses ? count_uses(s->arena, function) : NULL;
    for (uint32_t i = function->op_count; uses && i-- > 0;) {
        const mil_op *op = function->ops[i];
        if (!is_unused(uses, op) || may_have_effect(op) || is_commented[i])
            continue;
        const mil_op *old = earlier_op(s, earlier, op);
        if (old && is_unused(earlier_uses, old))
            continue;
        count_arguments(uses, op, -1);
        MIL_PUSH(s->arena, s->edits,
                 (mil_edit){mil_span_to_delete(&s->program->source, op->span), ""});
    }
}

mil_edits mil_dead_code_edits(mil_arena *arena, const mil_program *before, const mil_program *after,
                              const mil_changes *changes) {
    size_t count = after->functions.count;
    if (!count || count != before->functions.count)
        return (mil_edits){0};
    sweep s = {arena, after, changes, MIL_NEW(arena, bool *, count)};
    for (size_t i = 0; i < count; i++)
        s.is_commented[i] = MIL_NEW(arena, bool, after->functions.items[i].op_count + 1);
    for (size_t i = 0; i < after->comments.count; i++)
        mark_commented(&s, after->comments.items[i].start);
    mil_read_directives(arena, after, mark_subject, &s);
    for (size_t i = 0; i < count; i++)
        sweep_function(&s, &before->functions.items[i], &after->functions.items[i],
                       s.is_commented[i]);
    mil_sort_edits(arena, &s.edits);
    return s.edits;
}
