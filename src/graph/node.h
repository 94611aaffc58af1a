// The inside of a graph, for this folder alone.
#pragma once

#include "graph/analysis.h"
#include "graph/change.h"
#include "graph/graph.h"
#include "ops/validate/op_checker.h"

typedef struct mil_node mil_node;

typedef struct {
    mil_block *tree; // its ops and outputs are set by mil_graph_function
    const mil_op *owner;
    mil_opset opset;
    mil_node *first, *last;
    MIL_VECTOR(mil_operand_use *) outputs;
} mil_node_list;

struct mil_node {
    mil_op op; // first, so that an op is its node
    mil_node *previous, *next;
    mil_node_list *list;
    mil_node_list *blocks; // as many as the op has
    mil_operand_use *uses; // one for each operand that is a variable
    const mil_op *origin;
    uint32_t use_count;
    uint32_t edit; // the one that inserted it
    bool is_erased;
    bool is_labelled; // its last attribute is a `name` that follows its first result's
};

typedef struct {
    mil_variable *variable;
    mil_operand_use *uses;
    bool is_specialised; // more is known of it than as it was written
    bool is_folded;
} mil_definition_site;

typedef struct {
    mil_analysis *analysis;
    void *result;
} mil_kept_analysis;

struct mil_graph {
    mil_arena *arena;
    mil_arena *workspace; // that of the edit at hand, or `arena`
    const mil_program *program;
    mil_weight_source weights;

    mil_function function;
    mil_node_list *bodies;
    MIL_VECTOR(mil_variable *) inputs;
    bool has_added_inputs;
    MIL_VECTOR(mil_definition_site) sites; // by variable index
    mil_node **copies;                     // by the index of the op as written

    mil_types types;
    mil_symbols symbols; // those that the program lacks; a made-up name means its variable
    mil_symbols stems;   // each means the next number to try after it

    // What is known of the values is kept by `checker`, and lent to `reader`.
    mil_op_checker checker, reader;
    bool has_facts;
    MIL_VECTOR(mil_kept_analysis) analyses;

    uint32_t edit; // counts them
    bool is_editing;
    mil_graph_changes changes;
    const char *refusal;
};

// A graph hands out its records as constants, and owns them.
static inline mil_node *mil_node_of(const mil_op *op) {
    return (mil_node *)op;
}

static inline mil_variable *mil_own_variable(mil_graph *graph, const mil_variable *variable) {
    return graph->sites.items[variable->index].variable;
}

static inline mil_definition_site *mil_site_of(const mil_graph *graph, const mil_operand_use *use) {
    return &graph->sites.items[use->operand->variable->index];
}

void mil_link_use(mil_graph *graph, mil_operand_use *use);
void mil_unlink_use(mil_graph *graph, mil_operand_use *use);

// Gives the node its own copy of the arguments, and a use, not yet linked, for each variable.
void mil_set_arguments(mil_graph *graph, mil_node *node, const mil_argument *arguments,
                       uint32_t count);
// Into and out of its list, before `node->next`; with its uses and those of its blocks.
void mil_link_node(mil_graph *graph, mil_node *node);
void mil_unlink_node(mil_graph *graph, mil_node *node);

void mil_append_output(mil_graph *graph, mil_node_list *list, mil_operand operand);
// Gives the variable the next index.
void mil_define_variable(mil_graph *graph, mil_variable *variable);
// Does nothing outside an edit.
void mil_record_change(mil_graph *graph, mil_graph_change change);
