#include "graph/analysis.h"

#include "graph/node.h"

void *mil_graph_analyse(mil_graph *graph, mil_analysis *analysis, void *context) {
    for (size_t i = 0; i < graph->analyses.count; i++)
        if (graph->analyses.items[i].analysis == analysis)
            return graph->analyses.items[i].result;
    void *result = analysis(graph->arena, context);
    MIL_PUSH(graph->arena, graph->analyses, (mil_kept_analysis){analysis, result});
    return result;
}
