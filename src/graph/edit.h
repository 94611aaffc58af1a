// Changing a graph. Inside mil_graph_edit the changes are recorded, and are made all or not at all.
#pragma once

#include "graph/change.h"

// Runs `work`, and says whether it got through; if it was refused, its changes are undone. What it
// makes lives in `arena`, which must last until mil_graph_undo, or else as long as the graph.
bool mil_graph_edit(mil_graph *graph, mil_arena *arena, void (*work)(void *context), void *context);
// Leaves the edit at hand. Outside one, leaves the innermost mil_arena_run of the graph's arena.
_Noreturn void mil_graph_refuse(mil_graph *graph, const char *format, ...) MIL_PRINTF(2, 3);
// Why the last edit was refused, or NULL. It is told once.
const char *mil_graph_take_refusal(mil_graph *graph);

// Of the last edit, in the order made.
const mil_graph_changes *mil_graph_last_changes(const mil_graph *graph);
// Whether that edit, or the one at hand, inserted the op.
bool mil_op_is_new(const mil_graph *graph, const mil_op *op);
bool mil_op_is_erased(const mil_op *op);
void mil_graph_undo(mil_graph *graph);

// Each of these is refused unless the new value's type agrees with the old one's.
void mil_graph_redirect(mil_graph *graph, const mil_operand_use *use, const mil_variable *variable);
void mil_graph_replace_uses(mil_graph *graph, const mil_variable *old,
                            const mil_variable *variable);

// Refused while a result is in use.
void mil_graph_erase(mil_graph *graph, const mil_op *op);
// Erases the ops of the block that runs on whose results nothing depends.
void mil_graph_erase_unused(mil_graph *graph);

// The interface. Adding an input cannot be undone.
const mil_variable *mil_graph_add_input(mil_graph *graph, const mil_symbol *name,
                                        const mil_type *type);
// The ops that read it are the caller's to replace.
void mil_graph_retype_input(mil_graph *graph, const mil_variable *input, const mil_type *type);
void mil_graph_add_output(mil_graph *graph, const mil_variable *variable);
// The function returns this value, of any type, in place of that output.
void mil_graph_replace_output(mil_graph *graph, const mil_operand_use *output,
                              const mil_variable *variable);
// Gives the function these EnumeratedShapes, in place of whatever flexibility it had.
void mil_graph_enumerate_shapes(mil_graph *graph, const mil_input_shapes *defaults,
                                const mil_input_shapes *combinations, size_t count);
