// Carries out an island's plan.
#pragma once

#include "rewrite/islands/island.h"

// The ops that move are erased, and their forms in fp16 go before the first exit that needs them.
void mil_move_island(mil_rewriter *r, const mil_islands *islands, const mil_island *island);
