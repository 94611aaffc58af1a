// What has been worked out about a whole graph, kept so that many edits need work it out only once.
// It holds only while each edit is undone before the next.
#pragma once

#include "graph/graph.h"

// Its result, and all that belongs to it, goes in the arena, which lasts as long as the graph.
typedef void *mil_analysis(mil_arena *arena, void *context);

// Runs the analysis if this graph has not had it yet.
void *mil_graph_analyse(mil_graph *graph, mil_analysis *analysis, void *context);
