// Decides which ops of an island move to fp16.
#pragma once

#include "rewrite/islands/island.h"

// The greatest pixel.
enum { MIL_IMAGE_BOUND = 255 };

// Once for each island. False if the target would gain nothing.
bool mil_plan_island(mil_rewriter *r, mil_islands *islands, mil_island *island);

// Whether the plan rests on a range of this source of the island.
bool mil_is_assumed(const mil_islands *islands, const mil_island *island,
                    const mil_variable *source);
// Whether the target needs this root to be passed as fp16, since it takes no `cast` of it.
bool mil_changes_port(const mil_target *target, const mil_variable *root);
