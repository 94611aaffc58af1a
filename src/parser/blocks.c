// Blocks: the bodies of functions, and those of ops such as `cond`.
#include "parser/actions.h"
#include "parser/scope.h"

void mil_on_block_inputs(mil_parser *p) {
    p->block_inputs = mil_on_results(p);
}

void mil_on_block_open(mil_parser *p, mil_span brace) {
    if (p->frame_depth == MIL_MAX_NESTING)
        mil_on_too_deep(p);
    if (p->halted)
        return;
    p->frames[p->frame_depth++] = (mil_frame){
        .inputs = p->block_inputs,
        .ops = p->block_ops.count,
        .blocks = p->blocks.count,
        .scope = p->scope.count,
        .start = brace.start,
        .statement_start = brace.end,
        .outer_statement_broken = p->statement_broken,
    };
    mil_define_all(p, p->block_inputs, NULL);
    p->block_inputs = (mil_declared){0};
    mil_begin_statement(p);
}

void mil_on_block_close(mil_parser *p) {
    p->frames[p->frame_depth - 1].closed = true;
}

mil_block *mil_on_block(mil_parser *p, mil_span outputs) {
    mil_arena *arena = p->program->arena;
    const mil_frame *frame = &p->frames[--p->frame_depth];
    mil_block *block = MIL_NEW(p->scratch, mil_block, 1);
    *block = (mil_block){
        .inputs = frame->inputs.items,
        .input_count = frame->inputs.count,
        .ops = MIL_COPY(arena, p->block_ops, frame->ops),
        .op_count = (uint32_t)(p->block_ops.count - frame->ops),
        .outputs = MIL_COPY(arena, p->operands, 0),
        .output_count = (uint32_t)p->operands.count,
        .span = {frame->start, outputs.end},
        .output_span = outputs,
    };
    p->block_ops.count = frame->ops;
    p->blocks.count = frame->blocks;
    p->operands.count = 0;
    p->statement_broken |= frame->outer_statement_broken;
    mil_close_scope(p, frame->scope);
    return block;
}

mil_block *mil_with_attributes(mil_block *block, mil_attributes attributes) {
    block->attributes = attributes;
    return block;
}

void mil_on_nested_block(mil_parser *p, const mil_block *block) {
    MIL_PUSH(p->scratch, p->blocks, *block);
}
