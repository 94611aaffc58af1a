// Limits on states, where states are taken at all.
#include "check/target/examples.h"
#include "check/target/ports.h"
#include "check/target/rules.h"

enum { MAX_STATES = 55, PAGE_BYTES = 16384, ROW_ELEMENTS = MIL_ANE_ROW_BYTES / 2 };

#define CACHE FP16("4, 32")
#define STATES(count)                                                                              \
    FUNCTION(ROW " x$" #count "(,\n        state<" CACHE "> s$i$)",                                \
             "$" #count "(" UPDATE_STATE("s$i", CACHE, "32") "$)", "new_s1")

static const mil_target_rule rule_form = {
    {
        .id = "ane/state-form",
        .severity = MIL_ERROR,
        .summary = "a state can only be written with a `slice_update` of itself",
        .reason = "The compiler recognises one pattern: `read_state`, one `slice_update`, and "
                  "`write_state` to the same state. A cache for several layers needs a state each.",
        .evidence = ANE_STACK_M4 ", and the same author on an M5.",
        // clang-format off
        .bad = FUNCTION("state<" CACHE "> cache, " ROW " x",
            LET(CACHE " old", "read_state(input = cache)")
            LET(CACHE " sum", "add(x = old, y = x)")
            "    write_state(data = sum, input = cache);\n",
            "sum"),
        // clang-format on
        .good = STATEFUL("fp16", "4", "32"),
        .example_options = STATES_PASS,
    },
    .fix = "read the state, change it with one `slice_update`, and write that",
    .is_direct_only = true,
};

static const mil_target_rule rule_count = {
    {
        .id = "ane/state-count",
        .severity = MIL_ERROR,
        .summary = "a function has too many states",
        .reason = "There is room for 55, less one if the function has outputs, and one if it uses "
                  "a tensor input. States that nothing reads count too.",
        .evidence = "53 compile and 54 do not in " ANE_STACK_M5 ", for h16 too.",
        .bad = STATES(54),
        .good = STATES(53),
        .example_options = STATES_PASS,
    },
    .fix = "merge states, or split the program",
    .is_direct_only = true,
};

static const mil_target_rule rule_dtype = {
    {
        .id = "ane/state-dtype",
        .severity = MIL_ERROR,
        .summary = "a state cannot be fp32 or int32",
        .reason = "States of fp16, int16, int8, uint8 and bool compile.",
        .evidence = ANE_STACK_M5 ".",
        .bad = FUNCTION("state<tensor<fp32, [1, 32]>> total, " ROW " x",
                        LET(ROW " y", "relu(x = x)"), "y"),
        .good = STATEFUL("fp16", "4", "32"),
        .example_options = STATES_PASS,
    },
    .fix = "make it fp16",
    .is_direct_only = true,
};

static const mil_target_rule rule_width = {
    {
        .id = "ane/state-width",
        .severity = MIL_ERROR,
        .summary = "the last axis of a state should be a multiple of 32",
        .reason =
            "The ANE pads each row of an fp16 state to 32 elements, but the state's memory "
            "is sized without that, in pages of 16 KiB. If the padding needs another page, "
            "the program compiles and fails to run. Under Core ML any other width is a warning.",
        .evidence = "The formula fits over 190 shapes in " ANE_STACK_M5
                    ". For Core ML, one report: " COREMLTOOLS("issues/2631") " (M4, macOS 15).",
        .bad = STATEFUL("fp16", "512", "16"),
        .good = STATEFUL("fp16", "512", "32"),
        .example_options = STATES_PASS,
    },
    .fix = "pad the last axis to a multiple of 32",
    .source_fix = "pad the last axis of the buffer behind the ct.StateType to a multiple of 32",
};

const mil_rule *const mil_state_rules[] = {&rule_form.rule, &rule_count.rule, &rule_dtype.rule,
                                           &rule_width.rule, NULL};

static const mil_variable *state_of(const mil_op *op) {
    const mil_operand *input = mil_op_operand(op, MIL_ARG_input);
    return input ? input->variable : NULL;
}

void mil_match_state_form(mil_target *t, const mil_op *op) {
    const mil_op *update = mil_producer_of_kind(op, MIL_ARG_data, MIL_OP_slice_update);
    const mil_op *read = mil_producer_of_kind(update, MIL_ARG_x, MIL_OP_read_state);
    if (t->is_sound && state_of(op) && state_of(read) != state_of(op))
        mil_match_rule(t, &rule_form, mil_record_of("???RR"),
                       "what is written to " MIL_NAME " is not a `slice_update` of what was read "
                       "from it",
                       state_of(op)->name->text);
}

static int64_t pages(int64_t bytes) {
    return bytes / PAGE_BYTES + (bytes % PAGE_BYTES != 0);
}

static mil_match *match_width(mil_target *t, const mil_variable *state, const mil_type *type,
                              long long width) {
    if (!t->is_direct) {
        mil_match *match = mil_match_rule(t, &rule_width, mil_record_of("?????"),
                                          "the last axis of the state " MIL_NAME
                                          " is %lld, not a multiple of %d, which "
                                          "has been reported to fail on the ANE",
                                          state->name->text, width, ROW_ELEMENTS);
        match->is_complete = true;
        return match;
    }
    mil_port_layout layout = mil_port_layout_of(type->dtype, type->dims, type->rank);
    if (pages(layout.bytes) == pages(layout.packed_bytes))
        return NULL;
    return mil_match_rule(t, &rule_width, mil_record_of("????R"),
                          "the state " MIL_NAME " is %lld wide, so with padded rows it takes %lld "
                          "pages of 16 KiB, is given %lld, and does not run",
                          state->name->text, width, (long long)pages(layout.bytes),
                          (long long)pages(layout.packed_bytes));
}

static void check_width(mil_target *t, const mil_variable *state, const mil_type *type) {
    long long width = type->rank ? type->dims[type->rank - 1] : 1;
    mil_match *match =
        width > 0 && width % ROW_ELEMENTS ? match_width(t, state, type, width) : NULL;
    if (!match)
        return;
    unsigned long long padded = (unsigned long long)(width / ROW_ELEMENTS + 1) * ROW_ELEMENTS;
    match->fix = mil_arena_printf(t->checker->result->arena, "%s: %llu",
                                  t->is_direct ? match->fix : match->source_fix, padded);
    match->source_fix = NULL;
}

static void check_state(mil_target *t, const mil_variable *state) {
    const mil_type *type = mil_port_tensor(state->type);
    if (type && (type->dtype == MIL_FP32 || type->dtype == MIL_INT32))
        mil_match_rule(t, &rule_dtype, mil_record_of("????R"), "the state " MIL_NAME " is %s",
                       state->name->text, mil_dtype_name(type->dtype));
    if (type && type->dtype == MIL_FP16)
        check_width(t, state, type);
    mil_report(t, mil_variable_span(state));
}

void mil_check_states(mil_target *t) {
    size_t states = 0;
    bool uses_tensor = false;
    for (uint32_t i = 0; i < t->function->input_count; i++) {
        const mil_variable *input = &t->function->inputs[i];
        bool is_state = input->type && input->type->kind == MIL_TYPE_STATE;
        if (is_state)
            check_state(t, input);
        states += is_state;
        uses_tensor |= !is_state && t->uses[input->index] & MIL_IS_LIVE;
    }
    size_t most = (size_t)(MAX_STATES - (t->block->output_count > 0) - uses_tensor);
    if (t->is_sound && states > most) {
        mil_match_rule(t, &rule_count, mil_record_of("???RR"),
                       "the function has %zu states, and the limit is %zu", states, most);
        mil_report(t, t->function->name_span);
    }
}
