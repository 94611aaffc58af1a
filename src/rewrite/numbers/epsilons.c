#include "check/target/hazard_patterns.h"
#include "check/target/provenance.h"
#include "rewrite/operands.h"
#include "rewrite/rewrites.h"

// The least that will do, since the numbers beside it may be small: the variances in BERT's first
// norm are near 1e-3. But fp16 cannot hold the inverse of a subnormal, and through Core ML an
// inverse root may take one for 0.
void mil_rewrite_epsilon(mil_rewriter *r) {
    mil_lost_epsilon lost;
    if (!mil_match_lost_epsilon(r->site.op, &lost) ||
        mil_type_elements(mil_operand_type(lost.epsilon)) != 1)
        return;
    bool is_flushed = !r->site.target.is_direct && mil_exponent_of(r->site.op) == -0.5;
    bool must_be_normal = lost.is_inverted || is_flushed;
    double epsilon = must_be_normal ? MIL_FP16_LEAST_NORMAL : 0x1p-24;
    const char *number = must_be_normal ? "6.1e-5" : "6e-8";
    if (mil_offer(r, mil_arena_printf(r->arena, "raises it to %s", number),
                  mil_arena_printf(r->arena,
                                   "what the epsilon guards is far larger than %s, or else is 0 "
                                   "and any finite result will do",
                                   number)))
        mil_set_elements(r, lost.guard, lost.epsilon, &epsilon);
}
