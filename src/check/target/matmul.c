// Limits on `matmul` and `linear`.
#include "check/target/examples.h"
#include "check/target/rules.h"

#define PRODUCT(operands, result)                                                                  \
    FUNCTION(FP16(operands) " a, " FP16(operands) " b", LET(FP16(result) " y", MATMUL("a", "b")),  \
             "y")

static const mil_target_rule rule_depth = {
    {
        .id = "ane/matmul-depth",
        .severity = MIL_ERROR,
        .summary = "the contracted axis of a `matmul` or `linear` is too long",
        .reason = "The limit is 16384 up to h15, and 65536 from h16 on. A 1×1 `conv` computes the "
                  "same product with that axis as its channels.",
        .evidence = "16384 passes and 16385 fails in " COPY_ANE "; h13, h14 and h17 in " ANE_FORGE
                    ". For `linear` it is inferred.",
        .bad = PRODUCT("32, 16385", "32, 32"),
        .good = PRODUCT("32, 16384", "32, 32"),
        .example_options = "target=h15",
    },
    .fix = "split the contracted axis and add the products, or use a 1×1 `conv`",
    .source_fix = "split the nn.Linear along in_features and add the parts, or use a 1×1 nn.Conv2d",
};

static const mil_target_rule rule_rank = {
    {
        .id = "ane/matmul-rank",
        .severity = MIL_WARNING,
        .summary = "a `matmul` or `linear` of rank 5 may be refused",
        .reason = "Some products with three batch axes fail; what sets them apart is not known.",
        .evidence = ANE_GUIDE " and " ANE_FORGE ".",
        .bad = PRODUCT("2, 2, 2, 32, 32", "2, 2, 2, 32, 32"),
        .good = PRODUCT("4, 2, 32, 32", "4, 2, 32, 32"),
    },
    .fix = "merge two batch axes with `reshape`",
    .source_fix = "flatten two batch axes before the matmul, and unflatten them after it",
};

const mil_rule *const mil_matmul_rules[] = {&rule_depth.rule, &rule_rank.rule, NULL};

int64_t mil_matmul_depth(const mil_op *op) {
    const mil_type *x = mil_tensor_argument(op, MIL_ARG_x);
    if (!x || !x->rank)
        return MIL_DIM_UNKNOWN;
    bool is_transposed = false;
    if (x->rank > 1 && mil_op_operand(op, MIL_ARG_transpose_x) &&
        !mil_value_bool(mil_op_constant(op, MIL_ARG_transpose_x), &is_transposed))
        return MIL_DIM_UNKNOWN;
    return x->dims[x->rank - 1 - is_transposed];
}

void mil_match_matmul(mil_target *t, const mil_op *op) {
    int64_t depth = mil_matmul_depth(op);
    mil_record record = mil_record_for_size(MIL_LIMIT_MATMUL_DEPTH, depth);
    if (mil_op_kind_of(op) == MIL_OP_linear) // only `matmul` was measured
        record.inferred = MIL_EVERY_CHIP;
    if (record.refuses)
        mil_match_rule(t, &rule_depth, record,
                       "this `%s` contracts an axis of %lld, and the limit is %lld", op->name->text,
                       (long long)depth,
                       (long long)mil_limit_to_quote(t, record, MIL_LIMIT_MATMUL_DEPTH));
    const mil_type *result = mil_tensor_result(op);
    if (result && result->rank == 5)
        mil_match_rule(t, &rule_rank, mil_record_of("?????"),
                       "this `%s` has rank 5, and some above rank 4 are refused", op->name->text);
}
