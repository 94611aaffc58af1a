// The changes are known, so no lines need comparing but those that they touch.
#include "report/mend/diff.h"

#include "report/mend/remarks.h"
#include "report/terminal.h"

enum { CONTEXT_LINES = 3 };

typedef struct {
    mil_buffer *out;
    mil_text before, after;
    mil_style style;
    bool has_mark; // the file starts with a byte-order mark, which the texts lack
} differ;

// Counts the lines ahead of an offset that only ever rises.
typedef struct {
    uint32_t offset;
    size_t lines;
} line_counter;

static uint32_t line_start(mil_text text, uint32_t offset) {
    while (offset && text.data[offset - 1] != '\n')
        offset--;
    return offset;
}

static uint32_t next_line(mil_text text, uint32_t offset) {
    const char *end = memchr(text.data + offset, '\n', text.length - offset);
    return (uint32_t)(end ? (size_t)(end + 1 - text.data) : text.length);
}

static size_t count_lines(mil_text text, mil_span span) {
    size_t count = 0;
    for (uint32_t at = span.start; at < span.end; at = next_line(text, at))
        count++;
    return count;
}

static mil_text slice(mil_text text, uint32_t start, uint32_t end) {
    return (mil_text){text.data + start, end - start};
}

static void trim_equal_lines(const differ *d, mil_change *c) {
    while (c->before.start < c->before.end && c->after.start < c->after.end) {
        uint32_t old = next_line(d->before, c->before.start),
                 new = next_line(d->after, c->after.start);
        if (!mil_text_equal(slice(d->before, c->before.start, old),
                            slice(d->after, c->after.start, new)))
            break;
        c->before.start = old;
        c->after.start = new;
    }
    while (c->before.start < c->before.end && c->after.start < c->after.end) {
        uint32_t old = line_start(d->before, c->before.end - 1),
                 new = line_start(d->after, c->after.end - 1);
        if (!mil_text_equal(slice(d->before, old, c->before.end),
                            slice(d->after, new, c->after.end)))
            break;
        c->before.end = old;
        c->after.end = new;
    }
}

static mil_changes changed_lines(const differ *d, const mil_changes *changes) {
    mil_changes lines = {0};
    for (size_t i = 0; i < changes->count;) {
        mil_change c = changes->items[i];
        uint32_t head = c.before.start - line_start(d->before, c.before.start);
        c.before.start -= head;
        c.after.start -= head;
        uint32_t end = next_line(d->before, c.before.end);
        for (i++; i < changes->count; i++) {
            const mil_change *next = &changes->items[i];
            if (next->before.start >= end && end < d->before.length)
                break;
            c.before.end = next->before.end;
            c.after.end = next->after.end;
            if (c.before.end >= end)
                end = next_line(d->before, c.before.end);
        }
        c.after.end += end - c.before.end;
        c.before.end = end;
        if (c.before.start || !d->has_mark)
            trim_equal_lines(d, &c);
        if (c.before.start < c.before.end || c.after.start < c.after.end)
            MIL_PUSH(d->out->arena, lines, c);
    }
    return lines;
}

static void put_lines(const differ *d, char sign, mil_text text, mil_span span) {
    for (uint32_t at = span.start, end; at < span.end; at = end) {
        end = next_line(text, at);
        bool is_ended = text.data[end - 1] == '\n';
        mil_text line = slice(text, at, end - is_ended);
        if (sign != ' ')
            mil_set_color(d->out, d->style, sign == '+' ? MIL_COLOR_GOOD : MIL_COLOR_ERROR);
        mil_put_char(d->out, sign);
        if (d->style.color) {
            line.length -= line.length && line.data[line.length - 1] == '\r';
            mil_put_printable(d->out, line);
            mil_set_color(d->out, d->style, MIL_COLOR_PLAIN);
        } else {
            mil_put(d->out, d->has_mark && !at ? "\xEF\xBB\xBF" : "");
            mil_put_text(d->out, line);
        }
        mil_put(d->out, is_ended ? "\n" : "\n\\ No newline at end of file\n");
    }
}

static void put_range(mil_buffer *out, char sign, mil_text text, mil_span span,
                      line_counter *counter) {
    counter->lines += count_lines(text, (mil_span){counter->offset, span.start});
    counter->offset = span.start;
    size_t count = count_lines(text, span);
    mil_putf(out, " %c%zu,%zu", sign, counter->lines + (count > 0), count);
}

static void put_hunk(const differ *d, const mil_change *first, const mil_change *last,
                     line_counter counters[static 2]) {
    mil_span old = mil_span_join(first->before, last->before);
    for (int i = 0; i < CONTEXT_LINES; i++) {
        old.start = old.start ? line_start(d->before, old.start - 1) : 0;
        old.end = next_line(d->before, old.end);
    }
    mil_span new = {first->after.start - (first->before.start - old.start),
                    last->after.end + (old.end - last->before.end)};
    mil_set_color(d->out, d->style, MIL_COLOR_FRAME);
    mil_put(d->out, "@@");
    put_range(d->out, '-', d->before, old, &counters[0]);
    put_range(d->out, '+', d->after, new, &counters[1]);
    mil_put(d->out, " @@");
    mil_set_color(d->out, d->style, MIL_COLOR_PLAIN);
    mil_put_char(d->out, '\n');
    uint32_t at = old.start;
    for (const mil_change *c = first; c <= last; at = c++->before.end) {
        put_lines(d, ' ', d->before, (mil_span){at, c->before.start});
        put_lines(d, '-', d->before, c->before);
        put_lines(d, '+', d->after, c->after);
    }
    put_lines(d, ' ', d->before, (mil_span){at, old.end});
}

static bool share_context(const differ *d, const mil_change *c, const mil_change *next) {
    return count_lines(d->before, (mil_span){c->before.end, next->before.start}) <=
           2 * CONTEXT_LINES;
}

// A tab ends the name, so that it may hold spaces.
static void put_name(mil_buffer *out, const char *signs, const char *name) {
    mil_put(out, signs);
    mil_put_printable(out, mil_text_of(name));
    mil_put(out, strchr(name, ' ') ? "\t\n" : "\n");
}

static void put_stage(mil_buffer *out, const mil_program *program, const mil_fixed_text *fixed,
                      mil_style style) {
    const mil_source *source = &program->source;
    differ d = {out, .before = {source->text, source->length}, .after = fixed->text, .style = style,
                .has_mark = source->encoding == MIL_UTF8_BOM};
    mil_changes lines = changed_lines(&d, &fixed->changes);
    if (!lines.count)
        return;
    const char *name = mil_text_name(out->arena, program);
    put_name(out, "--- ", name);
    put_name(out, "+++ ", name);
    line_counter counters[2] = {{0}, {0}};
    for (size_t first = 0, last = 0; first < lines.count; first = ++last) {
        while (last + 1 < lines.count &&
               share_context(&d, &lines.items[last], &lines.items[last + 1]))
            last++;
        put_hunk(&d, &lines.items[first], &lines.items[last], counters);
    }
    mil_arena_release(lines.items);
}

void mil_put_diff(mil_buffer *out, const mil_mending *mending, mil_style style) {
    for (size_t i = 0; i < mending->subject.stage_count; i++)
        put_stage(out, &mending->subject.stages[i], mil_mended_stage(mending, i), style);
}
