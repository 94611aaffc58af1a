// Limits on pools.
#include "check/target/rules.h"

const mil_target_rule mil_rule_pool_width = {
    {
        .id = "ane/pool-width",
        .severity = MIL_ERROR,
        .summary = "the window of a `max_pool` is too wide",
        .reason =
            "It may also be exactly as wide as its input, and it may be taller. No such limit "
            "is recorded for `avg_pool`. The records are of 2-D pools; any other gets a "
            "warning.",
    },
    .constructs = {MIL_LIMIT_max_pool_width},
    .fix = "chain narrower pools: with stride 1, two windows of 5 make one of 9",
    .source_fix = "chain narrower nn.MaxPool2d layers: with stride 1, two of size 5 make one of 9",
};

void mil_find_pool_width(mil_rule_context *c) {
    const mil_type *x = mil_tensor_argument(c->op, MIL_ARG_x);
    long long width = mil_element_from_end(c->op, MIL_ARG_kernel_sizes, 0, 1);
    if (!x || !x->rank || !mil_may_exceed(c, MIL_LIMIT_max_pool_width, width) ||
        width == x->dims[x->rank - 1])
        return;
    mil_obstacle obstacle = mil_obstacle_at(c, MIL_LIMIT_max_pool_width, "width", width);
    long long limit = mil_limit_of(c, &obstacle);
    bool is_on_record = x->rank == 4 && x->dims[3] >= 0;
    if (!is_on_record)
        obstacle.record.refuses = 0;
    mil_yield_obstacle(c, obstacle, "the window is %lld wide, and the limit %s %lld", width,
                       is_on_record ? "is" : "may be", limit);
}
