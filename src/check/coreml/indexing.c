// Gathers and updates.
#include "check/coreml/rules.h"

const mil_target_rule mil_rule_gather_scalar = {
    {
        .id = "coreml/gather-scalar",
        .severity = MIL_WARNING,
        .summary = "`gather` from rank 5 by a scalar index may crash Core ML",
        .reason = "Chromium gives the index an axis to avoid this. onnxruntime reports that a "
                  "`reshape` of the index is not enough at this rank.",
        .evidence = "crbug.com/391672283, in " MIL_CHROMIUM ", and " MIL_ONNXRUNTIME
                    "gather_op_builder.cc.",
    },
    .fix = "write a constant index with the shape [1], and `squeeze` the result; for any other, "
           "first merge two axes of `x`",
};

const mil_target_rule mil_rule_scalar_update = {
    {
        .id = "coreml/scalar-update",
        .severity = MIL_WARNING,
        .summary = "`slice_update` may fail on a scalar `update`",
        .reason =
            "Apple's own test of it is marked as unsupported. The bug may since have been fixed.",
        .evidence = "rdar://128221986, in " MIL_APPLE_OP_TESTS ".",
    },
    .fix = "give the update the shape [1], and squeeze no axis of the slice",
};

const mil_target_rule mil_rule_gather_nd = {
    {
        .id = "numeric/gather-nd",
        .severity = MIL_WARNING,
        .summary = "`gather_nd` may ignore indices that are not constant",
        .reason = "At some shapes, which the source does not name, Core ML is reported to return "
                  "slice 0 whatever the index. Constant indices work.",
        .evidence = MIL_ONNXRUNTIME "gather_nd_op_builder.cc.",
    },
    .fix = "flatten the indexed axes and use `gather`, or compare the results on a device",
    .source_fix = "index one flattened axis with torch.index_select, or compare the results on a "
                  "device",
    .reporting = MIL_REPORT_FIRST_ON_COREML,
};

const mil_target_rule mil_rule_negative_index = {
    {
        .id = "numeric/negative-index",
        .severity = MIL_WARNING,
        .summary = "a negative index does not count from the end",
        .reason = "That holds for `gather_nd`, and from ios17 for the other gathers and the "
                  "scatters. coremltools adds the "
                  "size of the axis when it converts. Only constants in the text are searched.",
        .evidence =
            MIL_ONNXRUNTIME "gather_nd_op_builder.cc; " MIL_COREMLTOOLS
                            "coremltools/converters/mil/mil/ops/defs/iOS17/scatter_gather.py; and "
                            "crbug.com/339087333, 363544348 and 370535834, in " MIL_CHROMIUM ".",
    },
    .fix = "add the size of the axis to the index",
};

void mil_find_gather_scalar(mil_coreml_context *c) {
    if (mil_has_rank(c->op, MIL_ARG_x, 5) && mil_has_rank(c->op, MIL_ARG_indices, 0))
        mil_yield_failure(c, (mil_obstacle){0},
                          "`gather` from rank 5 by a scalar index is reported to crash Core ML");
}

void mil_find_scalar_update(mil_coreml_context *c) {
    if (mil_has_rank(c->op, MIL_ARG_update, 0))
        mil_yield_failure(c, (mil_obstacle){0},
                          "the `update` is a scalar, which fails in Apple's own tests");
}

void mil_find_gather_nd(mil_coreml_context *c) {
    if (mil_operand_is_run_time(mil_op_operand(c->op, MIL_ARG_indices)))
        mil_yield_failure(c, (mil_obstacle){0},
                          "at some shapes Core ML is reported to ignore indices that are not "
                          "constant, and this `gather_nd` has them");
}

void mil_find_negative_index(mil_coreml_context *c) {
    if (mil_op_kind_of(c->op) != MIL_OP_gather_nd && c->op->opset < MIL_IOS17)
        return;
    mil_elements elements = mil_unread_elements(c, MIL_ARG_indices);
    for (int64_t index; mil_next_int(&elements, &index);) {
        if (index < 0) {
            mil_yield_failure(c, (mil_obstacle){0},
                              "`%s` has the index %lld, which Core ML does not count from the end",
                              c->op->name->text, (long long)index);
            return;
        }
    }
}
