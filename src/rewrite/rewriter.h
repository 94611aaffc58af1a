// What a rewrite's function works with. It first tests all that it relies on, then makes its offer,
// and builds only if that is taken:
//
//     void mil_rewrite_tan(mil_rewriter *r) {
//         if (!mil_offer(r, "writes it as `sin` over `cos`", NULL))
//             return;
//         mil_operand x = mil_argument_of(r, MIL_ARG_x);
//         …
//         mil_replace(r, quotient);
//     }
//
// The graph refuses an invalid op, which ends the function and withdraws the offer.
#pragma once

#include "check/target/obstacle.h"
#include "graph/insert.h"
#include "ops/arguments.h"
#include "ops/validate/op_checker.h"
#include "rewrite/rewrite.h"

// A value, and the same with its last axis moved inward.
typedef struct {
    const mil_variable *value;
    mil_operand transposed;
} mil_transposition;

typedef struct {
    mil_rewrite_site site; // its graph may be NULL unless the offer is taken
    mil_arena *arena;
    // These stand in for the graph when there is none.
    mil_op_checker *checker;
    const mil_program *program;
    const mil_function *function;
    // These three are set if the site has an op, which is then valid and yields one tensor.
    mil_call *call;
    const mil_type *result;
    mil_inserter at;
    bool builds;
    bool needs_graph; // there is none, and the offer depends on what it would know
    mil_rewrite_offer offer;
    MIL_VECTOR(mil_transposition) transpositions; // which the slices of a value share
} mil_rewriter;

typedef void mil_rewrite_function(mil_rewriter *r);

enum { MIL_MOST_OPS_OF_REWRITE = 8 };
#define MIL_ANY_OP MIL_OP_COUNT

struct mil_rewrite {
    const mil_target_rule *rule;
    mil_rewrite_function *function;
    mil_op_kind ops[MIL_MOST_OPS_OF_REWRITE]; // that it replaces; none if it changes the interface
    mil_op_kind needs;                        // an op that it makes and some chips lack
    // It is also given an op that is invalid, has several results or none, or yields fp32 or int32.
    // `call` and `result` are then not set.
    bool checks_op_itself;
};

// Makes `r->call` that of an op, such as one that feeds the site's. False if it is invalid, or
// lacks an argument that decides its meaning.
bool mil_bind_op(mil_rewriter *r, const mil_op *op);
// For a rewrite that follows uses, or reads weights: it returns at once if this is false, and is
// called again with a graph.
bool mil_has_graph(mil_rewriter *r);
// Whether to go on and build.
bool mil_offer(mil_rewriter *r, const char *summary, const char *assumption);

// A constant of up to this many elements may be read, or copied, for any number of ops.
enum { MIL_SMALL_CONSTANT = 256 };
// One of up to this many may be written in the text.
enum { MIL_MOST_WRITTEN_ELEMENTS = 4096 };

// The elements of a constant. NULL if it is none, is empty, or is too large to read for each op
// that shares it.
double *mil_constant_elements(mil_rewriter *r, const mil_operand *operand, int64_t *count);
double *mil_argument_elements(mil_rewriter *r, mil_parameter_name name, int64_t *count);

// The rest is for building.

// An operand for new ops to share: a tensor that was written in place gets a `const`.
mil_operand mil_shared_operand(mil_rewriter *r, const mil_operand *operand);
// The same for an argument of the op; empty if that is absent.
mil_operand mil_argument_of(mil_rewriter *r, mil_parameter_name name);
// Erases the op, whose uses read this value instead.
void mil_replace(mil_rewriter *r, mil_operand value);
