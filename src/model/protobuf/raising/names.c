#include "model/protobuf/raising/names.h"

#include "model/protobuf/lowering/numbering.h"

typedef struct declaration {
    const mil_variable *variable;
    const mil_block *block;
    mil_symbol *entry; // in `visible`
    struct declaration *hidden;
} declaration;

typedef struct {
    mil_protobuf_decoder *decoder;
    mil_symbols numbered;
    mil_symbols visible; // by original name; the meaning is the innermost declaration
    MIL_VECTOR(declaration *) scope;
    mil_symbol **names;
} naming;

static mil_symbol *own_name(const naming *n, const mil_variable *variable) {
    return mil_intern(&n->decoder->program.symbols, mil_symbol_text(variable->name));
}

static mil_symbol *original_name(const naming *n, const mil_variable *variable) {
    const mil_symbol *spelling = mil_symbol_find(&n->numbered, mil_symbol_text(variable->name));
    return spelling ? spelling->meaning : own_name(n, variable);
}

// The outer one may be a port, so the inner gives way if it has a number to keep.
static void keep_apart(const naming *n, const mil_variable *inner, const mil_variable *outer) {
    const mil_variable *kept = original_name(n, inner) == own_name(n, inner) ? outer : inner;
    n->names[kept->index] = own_name(n, kept);
}

static void declare(naming *n, const mil_block *block, const mil_variable *variables,
                    uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const mil_variable *variable = &variables[i];
        n->names[variable->index] = original_name(n, variable);
        mil_symbol *entry = mil_intern(&n->visible, mil_symbol_text(n->names[variable->index]));
        declaration made = {variable, block, entry, entry->meaning};
        for (const declaration *rival = made.hidden; rival && rival->block == block;
             rival = rival->hidden)
            keep_apart(n, variable, rival->variable);
        entry->meaning = mil_arena_copy(n->decoder->arena, &made, 1, sizeof made);
        MIL_PUSH(n->decoder->arena, n->scope, entry->meaning);
    }
}

static void use(naming *n, const mil_operand *operands, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const mil_variable *used = operands[i].variable;
        const declaration *nearer =
            used ? mil_intern(&n->visible, mil_symbol_text(original_name(n, used)))->meaning : NULL;
        for (; nearer && nearer->variable != used; nearer = nearer->hidden)
            keep_apart(n, nearer->variable, used);
    }
}

static void name_block(naming *n, const mil_block *block) {
    size_t outer = n->scope.count;
    declare(n, block, block->inputs, block->input_count);
    for (uint32_t i = 0; i < block->op_count; i++) {
        const mil_op *op = block->ops[i];
        for (uint32_t a = 0; a < op->argument_count; a++)
            use(n, op->arguments[a].operands, op->arguments[a].operand_count);
        for (uint32_t b = 0; b < mil_op_block_count(op); b++)
            name_block(n, &op->extras->blocks[b]);
        declare(n, block, op->results, op->result_count);
    }
    use(n, block->outputs, block->output_count);
    for (; n->scope.count > outer; n->scope.count--)
        MIL_LAST(n->scope)->entry->meaning = MIL_LAST(n->scope)->hidden;
}

mil_symbol **mil_original_names(mil_protobuf_decoder *decoder, const mil_function *function,
                                const mil_function *original) {
    naming n = {
        .decoder = decoder,
        .numbered = original ? mil_numbered_names(decoder, original) : (mil_symbols){0},
        .visible = {.arena = decoder->arena},
        .names = MIL_NEW(decoder->arena, mil_symbol *, function->variable_count),
    };
    declare(&n, mil_function_block(function), function->inputs, function->input_count);
    for (uint32_t i = 0; i < function->body_count; i++)
        name_block(&n, &function->bodies[i].block);
    return n.names;
}
