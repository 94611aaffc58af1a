#include "report/mend/figures.h"
#include "report/mend/formats.h"
#include "report/terminal.h"
#include "report/wrap.h"

enum { BEFORE_COLUMN = 20, AFTER_COLUMN = 36, ITEM_INDENT = 4 };

static void put_heading(mil_buffer *out, const char *heading, mil_style style) {
    mil_put_char(out, '\n');
    mil_put_colored(out, style, MIL_COLOR_STRONG, heading);
    mil_put_char(out, '\n');
}

static void put_item(mil_buffer *out, const char *text) {
    mil_put(out, "  ");
    mil_put_wrapped(out, text, ITEM_INDENT);
}

static void put_row(mil_buffer *out, mil_figure_row row) {
    mil_putf(out, "  %s", row.name);
    mil_put_tab(out, BEFORE_COLUMN);
    mil_put(out, row.before);
    mil_put_tab(out, AFTER_COLUMN);
    mil_putf(out, "%s\n", row.after);
}

// A line for the entries of the first one's rule, with the first thing that they assume.
static const char *fixed_line(mil_arena *arena, const mil_mending_entry *first,
                              const mil_mending_entry *end) {
    const mil_mending_entry *unsafe = NULL;
    size_t count = 0, assumptions = 0;
    for (const mil_mending_entry *entry = first; entry < end; entry++) {
        if (entry->rule != first->rule)
            continue;
        count += entry->count;
        if (entry->note && !assumptions++)
            unsafe = entry;
    }
    mil_buffer line = {.arena = arena};
    mil_putf(&line, "%zu %s", count, first->rule);
    if (unsafe && unsafe->count < count)
        mil_putf(&line, ", %zu of them assuming that %s", unsafe->count, unsafe->note);
    else if (unsafe)
        mil_putf(&line, ", assuming that %s", unsafe->note);
    if (assumptions > 1)
        mil_putf(&line, " (and %zu more assumption%s, which `--format json` lists)",
                 assumptions - 1, mil_plural(assumptions - 1));
    return mil_buffer_string(&line);
}

static void put_fixed(mil_buffer *out, const mil_mending_entries *entries) {
    mil_symbols shown = {.arena = out->arena};
    for (size_t i = 0; i < entries->count; i++) {
        mil_text rule = mil_text_of(entries->items[i].rule);
        if (!mil_symbol_find(&shown, rule))
            put_item(out,
                     fixed_line(out->arena, &entries->items[i], entries->items + entries->count));
        mil_intern(&shown, rule);
    }
}

static void put_title(mil_buffer *out, const mil_mending *mending, const char *output,
                      mil_style style) {
    const char *path = mending->subject.original->path;
    const char *title =
        mending->fixed.count
            ? mil_arena_printf(out->arena, "mended %s%s%s", path, output ? " into " : "",
                               output ? output : "")
            : mil_arena_printf(out->arena, "changed nothing in %s%s%s", path,
                               output ? ", and copied it to " : "", output ? output : "");
    mil_put_colored(out, style, MIL_COLOR_STRONG, title);
    if (mil_output_still_wrong(mending))
        mil_put_colored(out, style, MIL_COLOR_STRONG,
                        mending->made_up ? "; its numbers are still wrong, on made-up inputs"
                                         : "; its numbers are still wrong");
    mil_put_char(out, '\n');
}

void mil_put_mending_text(mil_buffer *out, const mil_mending *mending, const char *output,
                          mil_style style) {
    put_title(out, mending, output, style);
    mil_figure_rows rows = mil_figure_rows_of(out->arena, mending);
    if (rows.count) {
        mil_put_char(out, '\n');
        put_row(out, (mil_figure_row){"", "before", "after"});
    }
    for (size_t i = 0; i < rows.count; i++)
        put_row(out, rows.items[i]);

    if (mending->fixed.count)
        put_heading(out, "fixed:", style);
    put_fixed(out, &mending->fixed);
    const char *sentence;
    for (size_t i = 0; (sentence = mil_mending_interface_change(mending, i)); i++) {
        if (!i)
            put_heading(out, "the caller must change:", style);
        put_item(out, sentence);
    }
    const mil_mending_entry *left;
    for (size_t i = 0; (left = mil_mending_left(mending, i)); i++) {
        if (!i)
            put_heading(out, "not mended:", style);
        put_item(out,
                 mil_arena_printf(out->arena, "%zu %s: %s", left->count, left->rule, left->note));
    }
    for (size_t i = 0; (sentence = mil_mending_note(mending, i)); i++) {
        mil_put(out, i ? "" : "\n");
        mil_put_wrapped(out, sentence, 0);
    }
}
