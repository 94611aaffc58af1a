#include "cli/cpu/trace.h"

#include <inttypes.h>

#include "ast/printer.h"
#include "cli/output.h"
#include "eval/context.h"
#include "eval/range.h"
#include "ops/query.h"

enum { FLUSH_BYTES = 1 << 16, DIGITS = 6 };

// What a value holds besides finite numbers, as bits.
enum { INFINITE = 1, NOT_A_NUMBER = 2 };

typedef struct {
    const mil_variable *variable; // NULL until there is one
    unsigned kinds;
} sighting;

struct cli_trace {
    mil_context *context;
    mil_buffer out;
    MIL_VECTOR(unsigned char) kinds; // by variable index
    // A mask is infinite on purpose, so what an op makes is told apart from what it is given.
    sighting first, first_made;
};

static unsigned line_of(const cli_trace *trace, const mil_variable *variable) {
    return mil_locate(&trace->context->locator, variable->name_start).line;
}

static void put_range(mil_buffer *out, mil_range range) {
    const char *separator = "  ";
    if (range.lowest <= range.highest) {
        mil_put(out, separator);
        mil_put_decimal(out, range.lowest, DIGITS);
        mil_put(out, " to ");
        mil_put_decimal(out, range.highest, DIGITS);
        separator = ", ";
    }
    if (range.infinities) {
        mil_putf(out, "%s%" PRId64 " infinite", separator, range.infinities);
        separator = ", ";
    }
    if (range.nans)
        mil_putf(out, "%s%" PRId64 " NaN", separator, range.nans);
}

static unsigned kinds_in_literal(const mil_value *value) {
    unsigned kinds = 0;
    mil_cursor cursor = mil_value_cursor(value);
    for (mil_text element; mil_cursor_element(&cursor, &element);)
        kinds |= mil_text_ends_with_any_case(element, "inf")   ? INFINITE
                 : mil_text_ends_with_any_case(element, "nan") ? NOT_A_NUMBER
                                                               : 0;
    return kinds;
}

static unsigned kinds_given_to(const cli_trace *trace, const mil_op *op) {
    unsigned kinds = 0;
    for (uint32_t i = 0; i < op->argument_count; i++)
        for (uint32_t j = 0; j < op->arguments[i].operand_count; j++) {
            const mil_operand *operand = &op->arguments[i].operands[j];
            if (operand->value)
                kinds |= kinds_in_literal(operand->value);
            else if (operand->variable->index < trace->kinds.count)
                kinds |= trace->kinds.items[operand->variable->index];
        }
    return kinds;
}

static void note_kinds(cli_trace *trace, const mil_variable *variable, unsigned kinds) {
    const mil_op *op = variable->op;
    while (trace->kinds.count <= variable->index)
        MIL_PUSH(trace->out.arena, trace->kinds, 0);
    trace->kinds.items[variable->index] = (unsigned char)kinds;
    if (kinds && !trace->first.variable)
        trace->first = (sighting){variable, kinds};
    if (!kinds || trace->first_made.variable || !op || mil_op_kind_of(op) == MIL_OP_const ||
        mil_op_block_count(op))
        return;
    unsigned made = kinds & ~kinds_given_to(trace, op);
    trace->first_made = (sighting){made ? variable : NULL, made};
}

static void observe(void *context, const mil_variable *variable, const mil_datum *datum) {
    cli_trace *trace = context;
    if (datum->type.dtype == MIL_STRING)
        return;
    mil_range range = mil_range_of(&trace->context->simd, datum);
    mil_buffer *out = &trace->out;
    mil_putf(out, "%6u  %-18s %s: ", line_of(trace, variable),
             variable->op ? variable->op->name->text : "(input)", variable->name->text);
    mil_print_type(out, &datum->type, MIL_VERSION_LATEST);
    put_range(out, range);
    mil_put_char(out, '\n');
    note_kinds(trace, variable,
               (range.infinities ? INFINITE : 0) | (range.nans ? NOT_A_NUMBER : 0));
    if (out->length > FLUSH_BYTES)
        cli_flush(out);
}

cli_trace *cli_trace_start(mil_arena *arena, mil_eval_model *model) {
    cli_trace *trace = MIL_NEW(arena, cli_trace, 1);
    *trace = (cli_trace){mil_eval_context(model), {.arena = arena}};
    mil_putf(&trace->out, "%6s  %-18s %s\n", "line", "op", "value, and the range of its numbers");
    trace->context->observe = observe;
    trace->context->observer_context = trace;
    return trace;
}

static void put_sighting(cli_trace *trace, sighting seen, const char *qualifier) {
    static const char *const words[] = {[INFINITE] = "infinity",
                                        [NOT_A_NUMBER] = "NaN",
                                        [INFINITE | NOT_A_NUMBER] = "infinity and NaN"};
    const mil_op *op = seen.variable->op;
    mil_putf(&trace->out, "first %s%s: `%s`, ", words[seen.kinds], qualifier,
             seen.variable->name->text);
    if (op)
        mil_putf(&trace->out, "from `%s` on line %u\n", op->name->text,
                 line_of(trace, seen.variable));
    else
        mil_put(&trace->out, "an input\n");
}

void cli_trace_finish(cli_trace *trace) {
    trace->context->observe = NULL;
    if (trace->first.variable)
        put_sighting(trace, trace->first, "");
    else
        mil_put(&trace->out, "no infinity or NaN\n");
    if (trace->first_made.variable && trace->first_made.variable != trace->first.variable)
        put_sighting(trace, trace->first_made, " that an op makes");
    cli_flush(&trace->out);
}
