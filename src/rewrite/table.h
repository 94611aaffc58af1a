// The order in which the rewrites of one finding are tried: that of table.def.
#pragma once

#include "rewrite/rewriter.h"

// The next that answers the same rule at this kind of op, or NULL.
const mil_rewrite *mil_rewrite_after(const mil_rewrite *rewrite, mil_op_kind kind,
                                     const mil_target *target);
