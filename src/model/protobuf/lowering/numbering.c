#include "model/protobuf/lowering/numbering.h"

typedef struct {
    mil_symbol *name;
    const mil_block *owner; // of its latest declaration
    mil_symbol *spelling;   // of the one in scope; NULL if that is the name itself
    uint32_t declarations, numbered;
    bool is_faulty; // declared twice in one block, which must show in the text
} name_record;

typedef struct {
    name_record *record;
    mil_symbol *hidden;
} scope_entry;

typedef struct {
    mil_protobuf_decoder *decoder;
    mil_symbols names; // the meaning is a name_record
    MIL_VECTOR(const name_record *) repeated;
    MIL_VECTOR(scope_entry) scope;
} numbering;

static name_record *record_of(const numbering *n, mil_text name) {
    const mil_symbol *symbol = mil_symbol_find(&n->names, name);
    return symbol ? symbol->meaning : NULL;
}

static void count_variables(numbering *n, const mil_block *owner, const mil_variable *variables,
                            uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        mil_text text = mil_symbol_text(variables[i].name);
        mil_symbol *name = mil_intern(&n->names, text);
        if (!name->meaning)
            name->meaning = MIL_NEW(n->decoder->arena, name_record, 1);
        name_record *record = name->meaning;
        record->is_faulty |=
            record->owner == owner || mil_symbol_find(&n->decoder->respelled, text);
        record->owner = owner;
        record->name = variables[i].name;
        if (++record->declarations == 2)
            MIL_PUSH(n->decoder->arena, n->repeated, record);
    }
}

static void count_block(numbering *n, const mil_block *block) {
    count_variables(n, block, block->inputs, block->input_count);
    for (uint32_t i = 0; i < block->op_count; i++)
        count_variables(n, block, block->ops[i]->results, block->ops[i]->result_count);
    for (uint32_t i = 0; i < block->op_count; i++)
        for (uint32_t b = 0; b < mil_op_block_count(block->ops[i]); b++)
            count_block(n, &block->ops[i]->extras->blocks[b]);
}

static void respell(const numbering *n, const mil_variable *variable) {
    const name_record *record = variable ? record_of(n, mil_symbol_text(variable->name)) : NULL;
    if (record && record->spelling)
        ((mil_variable *)variable)->name = record->spelling;
}

// NULL if the function declares that name too.
static mil_symbol *numbered(const numbering *n, const name_record *record, uint32_t number) {
    mil_text spelling =
        mil_text_of(mil_arena_printf(n->decoder->arena, "%s_%u", record->name->text, number));
    return record_of(n, spelling) ? NULL : mil_protobuf_name(n->decoder, spelling);
}

static void declare(numbering *n, const mil_variable *variables, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        name_record *record = record_of(n, mil_symbol_text(variables[i].name));
        if (record->declarations < 2 || record->is_faulty)
            continue;
        MIL_PUSH(n->decoder->arena, n->scope, (scope_entry){record, record->spelling});
        record->spelling = numbered(n, record, record->numbered++);
        respell(n, &variables[i]);
    }
}

static void respell_operands(const numbering *n, const mil_operand *operands, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        respell(n, operands[i].variable);
}

static void number_block(numbering *n, const mil_block *block) {
    size_t outer = n->scope.count;
    declare(n, block->inputs, block->input_count);
    for (uint32_t i = 0; i < block->op_count; i++) {
        const mil_op *op = block->ops[i];
        for (uint32_t a = 0; a < op->argument_count; a++)
            respell_operands(n, op->arguments[a].operands, op->arguments[a].operand_count);
        for (uint32_t b = 0; b < mil_op_block_count(op); b++)
            number_block(n, &op->extras->blocks[b]);
        declare(n, op->results, op->result_count);
    }
    respell_operands(n, block->outputs, block->output_count);
    for (; n->scope.count > outer; n->scope.count--)
        MIL_LAST(n->scope).record->spelling = MIL_LAST(n->scope).hidden;
}

static bool has_nested_blocks(const mil_block *block) {
    for (uint32_t i = 0; i < block->op_count; i++)
        if (mil_op_block_count(block->ops[i]))
            return true;
    return false;
}

static numbering count_names(mil_protobuf_decoder *decoder, const mil_function *function) {
    const mil_block *block = mil_function_block(function);
    numbering n = {.decoder = decoder, .names = {.arena = decoder->arena}};
    if (has_nested_blocks(block)) {
        count_variables(&n, block, function->inputs, function->input_count);
        count_block(&n, block);
    }
    return n;
}

void mil_number_repeated_names(mil_protobuf_decoder *decoder, const mil_function *function) {
    numbering n = count_names(decoder, function);
    if (n.repeated.count)
        number_block(&n, mil_function_block(function));
}

mil_symbols mil_numbered_names(mil_protobuf_decoder *decoder, const mil_function *function) {
    numbering n = count_names(decoder, function);
    mil_symbols spellings = {.arena = decoder->arena};
    for (size_t i = 0; i < n.repeated.count; i++) {
        const name_record *record = n.repeated.items[i];
        for (uint32_t number = 0; !record->is_faulty && number < record->declarations; number++) {
            const mil_symbol *spelling = numbered(&n, record, number);
            if (spelling)
                mil_intern(&spellings, mil_symbol_text(spelling))->meaning = record->name;
        }
    }
    return spellings;
}
