#include "check/target/obstacles.h"

#include "check/target/rules.h"
#include "check/target/table.h"

enum {
#define RULE(rule, ...) rule##_row,
#include "check/target/table.def"
    ROW_COUNT
};

enum { WORD_BITS = 64, ROW_WORDS = (ROW_COUNT + WORD_BITS - 1) / WORD_BITS };

// A bit for each row of the table.
typedef struct {
    uint64_t words[ROW_WORDS];
} row_set;

static void add_row(row_set *rows, size_t row) {
    rows->words[row / WORD_BITS] |= (uint64_t)1 << row % WORD_BITS;
}

static row_set either(row_set a, row_set b) {
    for (size_t i = 0; i < ROW_WORDS; i++)
        a.words[i] |= b.words[i];
    return a;
}

static row_set both(row_set a, row_set b) {
    for (size_t i = 0; i < ROW_WORDS; i++)
        a.words[i] &= b.words[i];
    return a;
}

// Removes the first row; NULL if none is left.
static const mil_target_row *take_row(row_set *rows) {
    for (size_t i = 0; i < ROW_WORDS; i++) {
        uint64_t word = rows->words[i];
        if (word) {
            rows->words[i] = word & (word - 1);
            return &mil_target_table[i * WORD_BITS + (size_t)__builtin_ctzll(word)];
        }
    }
    return NULL;
}

// The rows that hold on the route.
typedef struct {
    row_set on[MIL_ROW_SUBJECT_COUNT];
    row_set of_kind[MIL_OP_COUNT];
} row_index;

static void index_rows(row_index *rows, mil_target target) {
    *rows = (row_index){0};
    for (size_t i = 0; i < ROW_COUNT; i++) {
        const mil_target_row *row = &mil_target_table[i];
        if (row->rule->is_direct_only && !target.is_direct)
            continue;
        add_row(&rows->on[row->subject], i);
        for (const mil_op_kind *kind = row->kinds; *kind; kind++)
            add_row(&rows->of_kind[*kind], i);
    }
}

static void apply(mil_rule_context *c, row_set rows) {
    for (const mil_target_row *row; (row = take_row(&rows));) {
        c->rule = row->rule;
        row->find(c);
    }
}

static void apply_to_tensors(mil_rule_context *c, row_set rows, const mil_variable *tensors,
                             uint32_t count) {
    for (const mil_target_row *row; (row = take_row(&rows));) {
        c->rule = row->rule;
        for (uint32_t i = 0; i < count; i++) {
            c->tensor = &tensors[i];
            row->find(c);
        }
    }
    c->tensor = NULL;
}

static void examine_inputs(mil_rule_context *c, const row_index *rows, uint8_t *traits) {
    for (uint32_t i = 0; i < c->function->input_count; i++) {
        const mil_variable *input = &c->function->inputs[i];
        mil_learn_input(traits, input);
        c->has_fixed_inputs &= !mil_has_unknown_size(input);
        apply_to_tensors(c, either(rows->on[MIL_ON_INPUT], rows->on[MIL_ON_TENSOR]), input, 1);
    }
}

static void examine_valid_op(mil_rule_context *c, const row_index *rows, uint8_t *traits) {
    const mil_op *op = c->op;
    row_set own = both(rows->of_kind[mil_op_kind_of(op)], rows->on[MIL_ON_OP]);
    if (mil_op_is_constant(op)) {
        apply(c, own);
        return;
    }
    c->operand_traits = mil_learn_results(traits, op);
    apply(c, either(own, rows->on[MIL_ON_EVERY_OP]));
    apply_to_tensors(c, rows->on[MIL_ON_TENSOR], op->results, op->result_count);
}

// Ops past the last of the outermost block belong to bodies that do not run.
static void examine_ops(mil_rule_context *c, const row_index *rows, uint8_t *traits,
                        const bool *faulty) {
    uint32_t op_count = c->function->op_count, position = 0;
    uint32_t *starts = MIL_NEW(c->arena, uint32_t, (size_t)op_count + 1);
    for (uint32_t i = 0; i < op_count; i++) {
        const mil_op *op = c->op = c->function->ops[i];
        const mil_op *outermost = position < c->block->op_count ? c->block->ops[position] : NULL;
        position += op == outermost;
        starts[i] = (uint32_t)c->found->all.count;
        if (mil_op_kind_of(op) == MIL_OP_const)
            continue;
        apply(c, both(rows->of_kind[mil_op_kind_of(op)], rows->on[MIL_ON_KIND]));
        if (!outermost || (faulty && (faulty[i] || op->broken || faulty[outermost->index])))
            continue;
        c->owner = op == outermost ? NULL : outermost;
        examine_valid_op(c, rows, traits);
        c->owner = NULL;
    }
    starts[op_count] = (uint32_t)c->found->all.count;
    c->found->op_starts = starts;
    c->op = NULL;
}

static bool is_sound(const mil_function *function, const bool *faulty) {
    const mil_block *block = mil_function_block(function);
    for (uint32_t i = 0; i < block->output_count; i++)
        if (!block->outputs[i].variable->type)
            return false;
    for (uint32_t i = 0; faulty && i < function->op_count; i++)
        if (faulty[i] || function->ops[i]->broken)
            return false;
    return !function->broken;
}

static bool computes_in_fp16(const mil_function *function) {
    for (uint32_t i = 0; i < function->op_count; i++) {
        const mil_op *op = function->ops[i];
        if (mil_gives_fp16(op) && !mil_op_is_constant(op) && mil_op_kind_of(op) != MIL_OP_cast)
            return true;
    }
    return false;
}

mil_obstacles mil_find_obstacles_at_shape(mil_arena *arena, const mil_function *function,
                                          const uint8_t *uses, const bool *faulty,
                                          mil_target target) {
    mil_obstacles found = {function, target, .uses = uses};
    uint8_t *traits = MIL_NEW(arena, uint8_t, function->variable_count);
    mil_rule_context c = {
        .arena = arena,
        .target = target,
        .function = function,
        .block = mil_function_block(function),
        .is_sound = is_sound(function, faulty),
        .uses = found.uses,
        .traits = traits,
        .bounds = {arena, function, target.weights_of},
        .safe_extent = mil_safe_extent(&target),
        .has_fixed_inputs = true,
        .computes_in_fp16 = computes_in_fp16(function),
        .found = &found,
    };
    row_index rows;
    index_rows(&rows, target);
    examine_inputs(&c, &rows, traits);
    examine_ops(&c, &rows, traits, faulty);
    apply(&c, rows.on[MIL_ON_FUNCTION]);
    return found;
}

mil_obstacles mil_find_obstacles(mil_arena *arena, const mil_function *function, const bool *faulty,
                                 mil_target target) {
    return mil_find_obstacles_at_shape(arena, function, mil_find_uses(arena, function), faulty,
                                       target);
}

static mil_obstacles apply_once(mil_rule_context c, mil_row_subject subject) {
    mil_obstacles found = {c.function, c.target};
    row_index rows;
    index_rows(&rows, c.target);
    c.found = &found;
    apply(&c, rows.on[subject]);
    return found;
}

mil_obstacles mil_find_declaration_obstacles(mil_arena *arena, const mil_function *function,
                                             mil_target target) {
    return apply_once((mil_rule_context){arena, target, .function = function}, MIL_ON_DECLARATION);
}

mil_obstacles mil_find_program_obstacles(mil_arena *arena, const mil_program *program,
                                         mil_target target) {
    return apply_once((mil_rule_context){arena, target, .program = program}, MIL_ON_PROGRAM);
}
