// What a format of a check's report is. Each knows nothing of the others.
#pragma once

#include "base/buffer.h"
#include "report/entries.h"
#include "report/totals.h"

typedef struct {
    bool color;
} mil_style;

// A report is `begin`, each program's part with `separator` between those that are not empty, and
// `end`. Parts are independent, so that threads can write them. Only `program` is required,
// or else `entries`.
typedef struct {
    const char *name;
    void (*begin)(mil_buffer *out);
    void (*program)(mil_buffer *out, const mil_result *result, mil_style style);
    const char *separator;
    void (*end)(mil_buffer *out, const mil_totals *totals, mil_style style);
    bool shows_fixes;   // so the check must build them
    bool hides_repeats; // it shows the help of a repeated finding once at most
    // For a format whose length is limited: they are held back until all programs are checked.
    void (*entries)(mil_entries *entries, const mil_result *result);
    size_t most_entries;
} mil_format;

extern const mil_format mil_format_full, mil_format_concise, mil_format_json, mil_format_sarif,
    mil_format_github, mil_format_junit, mil_format_passed;

// The whole report on one program.
void mil_report_one(mil_buffer *out, const mil_format *format, const mil_result *result,
                    mil_style style);
