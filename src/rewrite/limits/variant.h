// Ops like a given one, on other operands.
#pragma once

#include "rewrite/rewriter.h"

// Arguments that replace an op's own, or are added to them. An empty operand takes one away.
typedef MIL_VECTOR(mil_named_operand) mil_overrides;

void mil_override(mil_rewriter *r, mil_overrides *overrides, mil_parameter_name name,
                  mil_operand operand);

// The op's parameter, whether it is in `( )` or in `[ ]`; empty if it is absent.
mil_operand mil_parameter_of(const mil_op *op, mil_parameter_name name);
// Gives the first result.
mil_operand mil_make_variant(mil_rewriter *r, const mil_op *op, const mil_overrides *overrides);
