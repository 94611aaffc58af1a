#include "fix/redefinition.h"

#include <stdlib.h>

#include "ast/mentions.h"
#include "base/limits.h"
#include "parser/rules.h"

typedef struct {
    const mil_program *program;
    mil_arena *arena;
    mil_symbols stems; // each means the next number to try after it
    const mil_function *function;
    mil_mentions mentions; // by the place where their value is defined, and then by their own
} renamer;

static int compare_mentions(const void *left, const void *right) {
    const mil_mention *a = left, *b = right;
    if (a->variable->name_start != b->variable->name_start)
        return a->variable->name_start < b->variable->name_start ? -1 : 1;
    return (a->span.start > b->span.start) - (a->span.start < b->span.start);
}

static void open_function(renamer *r, const mil_function *function) {
    if (r->function == function)
        return;
    r->function = function;
    r->mentions = mil_mentions_in(r->arena, function);
    if (r->mentions.count)
        qsort(r->mentions.items, r->mentions.count, sizeof *r->mentions.items, compare_mentions);
}

// Of the value that is defined there. The first is the definition.
static mil_mentions mentions_of(const renamer *r, mil_span definition) {
    const mil_mention *all = r->mentions.items;
    size_t low = 0, high = r->mentions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (all[middle].variable->name_start < definition.start)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < r->mentions.count && all[high].variable->name_start == definition.start)
        high++;
    return (mil_mentions){r->mentions.items + low, high - low};
}

// Callers know a function's inputs and outputs by name.
static bool is_port(const renamer *r, mil_mentions value) {
    return !mil_op_at(r->function, value.items[0].span.start) ||
           !mil_op_at(r->function, MIL_LAST(value).span.start);
}

static const char *free_name(renamer *r, mil_text stem) {
    if (stem.length > MIL_MAX_NAME_BYTES / 2)
        stem.length = MIL_MAX_NAME_BYTES / 2;
    mil_symbol *entry = mil_intern(&r->stems, stem);
    if (!entry->meaning)
        entry->meaning = MIL_NEW(r->arena, size_t, 1);
    size_t *number = entry->meaning;
    const char *name;
    do
        name = mil_arena_printf(r->arena, "%s_%zu", entry->text, ++*number);
    while (mil_symbol_find(&r->program->symbols, mil_text_of(name)));
    return name;
}

static void rename_one(renamer *r, mil_diagnostic *finding) {
    mil_mentions value = mentions_of(r, finding->span);
    mil_mentions earlier = mentions_of(r, finding->related_span);
    if (!value.count)
        return;
    if (is_port(r, value) && earlier.count && !is_port(r, earlier))
        value = earlier;
    const mil_symbol *old = value.items[0].variable->name;
    const char *name = free_name(r, mil_symbol_text(old));
    for (size_t i = 0; i < value.count; i++)
        mil_fix(finding, MIL_FIX_UNSAFE, value.items[i].span, "%s", name);
    mil_assume(
        finding, "each use of `%s` means its latest definition%s", old->text,
        is_port(r, value)
            ? mil_arena_printf(r->arena, ", and that callers will know this one as `%s`", name)
            : "");
}

void mil_rename_redefinitions(const mil_program *program, mil_diagnostics *findings) {
    if (mil_diagnostics_count(findings, MIL_ERROR, "syntax/"))
        return;
    mil_arena *arena = mil_arena_child(findings->arena);
    renamer r = {program, arena, {.arena = arena}};
    for (size_t i = 0; i < findings->kept.count; i++) {
        mil_diagnostic *finding = findings->kept.items[i];
        if (finding->rule != &mil_rule_mil_redefined_name || finding->edits.count)
            continue;
        const mil_function *function = mil_function_at(program, finding->span.start);
        if (function) {
            open_function(&r, function);
            rename_one(&r, finding);
        }
    }
    mil_arena_free(arena);
}
