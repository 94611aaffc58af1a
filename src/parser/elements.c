// Checks one element of a literal against its element type.
#include <math.h>

#include "parser/actions.h"

static void check_integer(mil_parser *p, mil_dtype dtype, mil_span span) {
    mil_integer integer;
    if (mil_parse_integer(mil_text_at(p, span), &integer) && mil_dtype_holds(dtype, integer))
        return;
    mil_integer lowest = mil_dtype_lowest(dtype);
    mil_literal_fault(p, span, "%s does not fit in %s, which runs from %s%llu to %llu",
                      mil_quote(p, span), mil_dtype_name(dtype), lowest.negative ? "-" : "",
                      (unsigned long long)lowest.magnitude,
                      (unsigned long long)mil_dtype_highest(dtype).magnitude);
}

// Apple's own floats, 0x1.…p-N and 0x1.…p+N with a digit for N, are too small to overflow.
static bool is_plainly_small(mil_text number, mil_dtype dtype) {
    const char *start = number.data + (number.data[0] == '-'), *end = number.data + number.length;
    if (end - start < 6 || start[1] != 'x' || start[2] > '1' ||
        (start[3] != '.' && start[3] != 'p'))
        return false;
    return end[-2] == '-' || end[-3] == '-' || (end[-2] == '+' && mil_dtype_bits(dtype) > 8);
}

static void check_float(mil_parser *p, mil_dtype dtype, mil_span span) {
    mil_text text = mil_text_at(p, span);
    mil_group *value = p->groups[p->group_depth - 1].value;
    if (value->overflows || is_plainly_small(text, dtype) ||
        !mil_is_digit(text.data[*text.data == '-']))
        return;
    const mil_float_format *format = mil_dtype_format(dtype);
    double number = mil_parse_float(text);
    if (fabs(number) <= format->largest || !isinf(mil_round_float(format, number)))
        return;
    value->overflows = true;
    mil_buffer largest = {.arena = p->scratch};
    mil_put_decimal(&largest, format->largest, 6);
    mil_diagnostic *finding =
        mil_diagnose(&p->program->diagnostics, &mil_rule_mil_float_range, span,
                     "%s is too large for %s, which ends at %s", mil_quote(p, span),
                     mil_dtype_name(dtype), mil_buffer_string(&largest));
    mil_help(finding, "use a number in range (-10000 serves as a mask), or `inf` if that is meant");
}

static bool names_a_float(mil_text name) {
    return mil_text_is(name, "inf") || mil_text_is(name, "nan");
}

// MIL's word for what another language writes so, or NULL.
static const char *respelt(mil_dtype dtype, mil_text text) {
    static const struct {
        bool is_float;
        const char *foreign, *own;
    } words[] = {
        {false, "1", "true"},      {false, "True", "true"},   {false, "0", "false"},
        {false, "False", "false"}, {true, "Inf", "inf"},      {true, "Infinity", "inf"},
        {true, "infinity", "inf"}, {true, "INFINITY", "inf"}, {true, "NaN", "nan"},
    };
    for (size_t i = 0; i < MIL_COUNT(words); i++)
        if ((words[i].is_float ? mil_dtype_is_float(dtype) : dtype == MIL_BOOL) &&
            mil_text_is(text, words[i].foreign))
            return words[i].own;
    return NULL;
}

static void report_wrong_element(mil_parser *p, mil_dtype dtype, mil_token element) {
    const char *wanted = dtype == MIL_BOOL           ? "`true` or `false`"
                         : dtype == MIL_STRING       ? "a string in double quotes"
                         : mil_dtype_is_float(dtype) ? "a number"
                                                     : "an integer";
    mil_diagnostic *fault =
        mil_literal_fault(p, element.span, "expected %s for %s, found `%s`", wanted,
                          mil_dtype_name(dtype), mil_quote(p, element.span));
    const char *meant = respelt(dtype, mil_text_at(p, element.span));
    if (meant) {
        mil_help(fault, "write `%s`", meant);
        mil_fix(fault, MIL_FIX_SAFE, element.span, "%s", meant);
    } else if (element.kind == MIL_TOKEN_ID && dtype != MIL_STRING) {
        mil_help(fault, "a literal holds no names; to convert a value, use the `cast` op");
    }
}

void mil_check_element(mil_parser *p, mil_dtype dtype, mil_token element) {
    switch (element.kind) {
    case MIL_TOKEN_STRING:
        if (dtype == MIL_STRING)
            return;
        break;
    case MIL_TOKEN_BOOLEAN:
        if (dtype == MIL_BOOL)
            return;
        break;
    case MIL_TOKEN_ID:
        if (mil_dtype_is_float(dtype) && names_a_float(mil_text_at(p, element.span)))
            return;
        break;
    default:
        if (mil_dtype_is_float(dtype)) {
            check_float(p, dtype, element.span);
            return;
        }
        if (mil_dtype_is_integer(dtype) && element.kind == MIL_TOKEN_INT) {
            check_integer(p, dtype, element.span);
            return;
        }
    }
    report_wrong_element(p, dtype, element);
}
