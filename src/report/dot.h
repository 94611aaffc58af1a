// A program as a graph, in Graphviz's language.
#pragma once

#include "base/buffer.h"
#include "check/result.h"

// The program must be whole. Ops and inputs with errors are red, and those with warnings amber.
// Check with mil_sieve_overflow to have all of them marked.
void mil_put_graph(mil_buffer *out, const mil_result *result);
