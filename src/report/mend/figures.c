#include "report/mend/figures.h"

#include "base/number.h"
#include "verify/verification.h"

// Each gives NULL for a figure that there is none of.

static const char *share_of(mil_arena *arena, const mil_model_figures *figures) {
    if (figures->eligible_percent < 0)
        return NULL;
    mil_buffer text = {.arena = arena};
    mil_put_share(&text, (mil_share){figures->eligible_percent - figures->doubted_percent,
                                     figures->eligible_percent});
    return mil_buffer_string(&text);
}

static const char *crossings_of(mil_arena *arena, const mil_model_figures *figures) {
    return figures->crossings < 0 ? NULL
                                  : mil_arena_printf(arena, "%lld", (long long)figures->crossings);
}

static const char *size_of(mil_arena *arena, const mil_model_figures *figures) {
    static const char *const units[] = {"bytes", "kB", "MB", "GB"};
    if (!figures->weight_bytes)
        return NULL;
    double size = (double)figures->weight_bytes;
    size_t unit = 0;
    for (; size >= 1000 && unit + 1 < MIL_COUNT(units); unit++)
        size /= 1000;
    mil_buffer text = {.arena = arena};
    mil_put_decimal(&text, size, 4);
    mil_putf(&text, " %s", units[unit]);
    return mil_buffer_string(&text);
}

static const char *error_of(mil_arena *arena, const mil_model_figures *figures) {
    return figures->error < 0 ? NULL : mil_error_percent(arena, figures->error);
}

mil_figure_rows mil_figure_rows_of(mil_arena *arena, const mil_mending *mending) {
    static const struct {
        const char *name;
        const char *(*of)(mil_arena *arena, const mil_model_figures *figures);
    } kinds[] = {{"eligible share", share_of},
                 {"crossings", crossings_of},
                 {"size of weights", size_of},
                 {"error", error_of}};
    mil_figure_rows rows = {0};
    for (size_t i = 0; i < MIL_COUNT(kinds); i++) {
        const char *before = kinds[i].of(arena, mil_mending_before(mending));
        const char *after = kinds[i].of(arena, mil_mending_after(mending));
        if (before || after)
            MIL_PUSH(arena, rows,
                     (mil_figure_row){kinds[i].name, before ? before : "-", after ? after : "-"});
    }
    return rows;
}
