#include "report/format.h"

void mil_report_one(mil_buffer *out, const mil_format *format, const mil_result *result,
                    mil_style style) {
    mil_totals totals = {0};
    mil_totals_add(&totals, result);
    if (format->begin)
        format->begin(out);
    if (format->entries) {
        mil_entries entries = {out->arena, format->most_entries};
        format->entries(&entries, result);
        totals.omitted += mil_put_entries(out, &entries, format->separator);
    } else {
        format->program(out, result, style);
    }
    if (format->end)
        format->end(out, &totals, style);
}
