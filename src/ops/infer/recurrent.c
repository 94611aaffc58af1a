// rnn, gru and lstm, which differ in their number of gates.
#include "ops/infer/functions.h"

typedef struct {
    mil_parameter_name input, hidden, bias, peephole;
} weights;

static const weights forward = {MIL_ARG_weight_ih, MIL_ARG_weight_hh, MIL_ARG_bias,
                                MIL_ARG_peephole};
static const weights backward = {MIL_ARG_weight_ih_back, MIL_ARG_weight_hh_back, MIL_ARG_bias_back,
                                 MIL_ARG_peephole_back};

static void check_weights(mil_call *call, const weights *names, int64_t hidden) {
    mil_op_kind kind = mil_op_kind_of(call->op);
    int64_t rows = mil_dim_multiply(hidden, kind == MIL_OP_lstm ? 4 : kind == MIL_OP_gru ? 3 : 1);
    int64_t inputs = mil_type_of(call, MIL_ARG_x)->dims[2];
    const char *per_gate = "one value for each gate of each hidden unit";
    mil_expect_shape(call, names->hidden, (const int64_t[]){rows, hidden}, 2,
                     "gates times hidden units by hidden units");
    mil_expect_shape(call, names->input, (const int64_t[]){rows, inputs}, 2,
                     "gates times hidden units by the last size of `x`");
    mil_expect_vector(call, names->bias, rows, per_gate);
    mil_expect_vector(call, MIL_ARG_input_bias, rows, per_gate);
    mil_expect_vector(call, names->peephole, mil_dim_multiply(hidden, 3),
                      "three values for each hidden unit");
}

void mil_infer_recurrent(mil_call *call) {
    const mil_type *x = mil_type_of(call, MIL_ARG_x);
    int64_t hidden = mil_type_of(call, MIL_ARG_weight_hh)->dims[1];
    mil_text direction;
    bool every_step;
    if (!mil_string_of(call, MIL_ARG_direction, &direction) ||
        !mil_flag_of(call, MIL_ARG_output_sequence, &every_step))
        return;
    bool both_ways = mil_text_is(direction, "bidirectional");
    check_weights(call, &forward, hidden);
    if (both_ways && (!mil_given(call, backward.input) || !mil_given(call, backward.hidden)))
        mil_reject(call, MIL_FAULT_MISSING, MIL_ARG_direction,
                   "a bidirectional `lstm` needs `weight_ih_back` and `weight_hh_back`");
    else if (both_ways)
        check_weights(call, &backward, hidden);

    mil_shape state = {2, {x->dims[1], mil_dim_multiply(hidden, 1 + both_ways)}};
    const char *why = "the batch by the hidden units of all directions";
    mil_expect_shape(call, MIL_ARG_initial_h, state.dims, 2, why);
    mil_expect_shape(call, MIL_ARG_initial_c, state.dims, 2, why);
    mil_yield(call, x->dtype,
              &(mil_shape){3, {every_step ? x->dims[0] : 1, state.dims[0], state.dims[1]}});
    mil_yield(call, x->dtype, &state);
    if (mil_op_kind_of(call->op) == MIL_OP_lstm)
        mil_yield(call, x->dtype, &state);
}
