#include "graph/node.h"

static mil_operand_use **first_use(mil_graph *graph, const mil_operand_use *use) {
    return &mil_site_of(graph, use)->uses;
}

void mil_link_use(mil_graph *graph, mil_operand_use *use) {
    mil_operand_use **first = first_use(graph, use);
    use->previous = NULL;
    use->next = *first;
    if (use->next)
        use->next->previous = use;
    *first = use;
}

void mil_unlink_use(mil_graph *graph, mil_operand_use *use) {
    *(use->previous ? &use->previous->next : first_use(graph, use)) = use->next;
    if (use->next)
        use->next->previous = use->previous;
}

void mil_set_arguments(mil_graph *graph, mil_node *node, const mil_argument *arguments,
                       uint32_t count) {
    node->op.argument_count = count;
    if (!count)
        return;
    size_t operand_count = 0;
    for (uint32_t i = 0; i < count; i++)
        operand_count += arguments[i].operand_count;
    mil_argument *copies = mil_arena_copy(graph->workspace, arguments, count, sizeof *copies);
    mil_operand *operand = MIL_NEW(graph->workspace, mil_operand, operand_count);
    node->op.arguments = copies;
    node->uses = MIL_NEW(graph->workspace, mil_operand_use, operand_count);
    for (uint32_t i = 0; i < count; i++) {
        copies[i].operands = operand;
        for (uint32_t j = 0; j < arguments[i].operand_count; j++, operand++) {
            *operand = arguments[i].operands[j];
            if (operand->variable)
                node->uses[node->use_count++] = (mil_operand_use){operand, &node->op};
        }
    }
}

typedef void use_action(mil_graph *graph, mil_operand_use *use);

static void for_each_use(mil_graph *graph, mil_node *node, use_action *act) {
    for (uint32_t i = 0; i < node->use_count; i++)
        act(graph, &node->uses[i]);
    for (uint32_t i = 0; i < mil_op_block_count(&node->op); i++) {
        mil_node_list *block = &node->blocks[i];
        for (mil_node *inner = block->first; inner; inner = inner->next)
            for_each_use(graph, inner, act);
        for (size_t j = 0; j < block->outputs.count; j++)
            act(graph, block->outputs.items[j]);
    }
}

void mil_link_node(mil_graph *graph, mil_node *node) {
    mil_node **from_behind = node->next ? &node->next->previous : &node->list->last;
    node->previous = *from_behind;
    *from_behind = node;
    node->is_erased = false;
    *(node->previous ? &node->previous->next : &node->list->first) = node;
    for_each_use(graph, node, mil_link_use);
}

void mil_unlink_node(mil_graph *graph, mil_node *node) {
    *(node->next ? &node->next->previous : &node->list->last) = node->previous;
    *(node->previous ? &node->previous->next : &node->list->first) = node->next;
    node->is_erased = true;
    for_each_use(graph, node, mil_unlink_use);
}

void mil_append_output(mil_graph *graph, mil_node_list *list, mil_operand operand) {
    mil_operand_use *use = MIL_NEW(graph->workspace, mil_operand_use, 1);
    use->operand = mil_arena_copy(graph->workspace, &operand, 1, sizeof operand);
    use->user = list->owner;
    MIL_PUSH(graph->arena, list->outputs, use);
    mil_link_use(graph, use);
}

void mil_define_variable(mil_graph *graph, mil_variable *variable) {
    variable->index = (uint32_t)graph->sites.count;
    MIL_PUSH(graph->arena, graph->sites, (mil_definition_site){variable});
}

void mil_record_change(mil_graph *graph, mil_graph_change change) {
    if (graph->is_editing)
        MIL_PUSH(graph->arena, graph->changes, change);
}
