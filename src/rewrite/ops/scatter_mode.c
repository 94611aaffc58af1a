#include "rewrite/ops/scatter_mode.h"

#include "ops/arguments.h"

bool mil_read_scatter_mode(mil_call *call, mil_op_kind *combination) {
    static const struct {
        const char *mode;
        mil_op_kind combination;
    } modes[] = {{"update", MIL_OP_UNKNOWN}, {"add", MIL_OP_add},      {"sub", MIL_OP_sub},
                 {"mul", MIL_OP_mul},        {"div", MIL_OP_real_div}, {"max", MIL_OP_maximum},
                 {"min", MIL_OP_minimum}};
    mil_text mode;
    if (!mil_string_of(call, MIL_ARG_mode, &mode))
        return false;
    for (size_t i = 0; i < MIL_COUNT(modes); i++) {
        *combination = modes[i].combination;
        if (mil_word_is(mode, modes[i].mode))
            return true;
    }
    return false;
}
