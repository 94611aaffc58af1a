#include "model/root_cause.h"

#include "model/input_rules.h"
#include "model/near_miss.h"
#include "parser/rules.h"

enum { LINE_REACH = 80 };

typedef struct {
    const char *marks[12];
    const char *message, *help;
} mangling;

// What befalls a whole text on its way through another program.
static const mangling manglings[] = {
    {{"“", "”", "„", "‚", "«", "»", "＂", "\x91", "\x92", "\x93",
      "\x94"}, // the last four in Windows-1252
     "these are typographic quotes, as a word processor makes them",
     "use plain `\"` throughout the file"},
    {{"\u00A0", "\u2002", "\u2003", "\u2009", "\u200B", "\u202F", "\u3000"},
     "this is a typographic space, as in text copied from a web page",
     "use plain spaces throughout the file"},
    {{"&lt;", "&gt;", "&quot;", "&#"},
     "this text is escaped for HTML",
     "download the raw file, or copy the text as a browser shows it"},
    {{"\\n", "\\\""},
     "this text is escaped, as inside a string of JSON, Python or C",
     "write the string itself to the file, not its quoted form"},
};
static const mangling *const quotes = &manglings[0];

static const mangling *mangling_at(mil_text rest) {
    for (size_t i = 0; i < MIL_COUNT(manglings); i++)
        for (const char *const *mark = manglings[i].marks; *mark; mark++)
            if (mil_text_starts_with(rest, *mark))
                return &manglings[i];
    return NULL;
}

// `"valid”)`: the string runs on, so the fault is seen elsewhere on the line.
static bool closes_with_curly_quote(mil_text line) {
    bool is_open = false;
    for (; line.length; line = (mil_text){line.data + 1, line.length - 1}) {
        is_open = *line.data == '"' ? !is_open : is_open && !mil_text_starts_with(line, "“");
        if (is_open && (mil_text_starts_with(line, "”)") || mil_text_starts_with(line, "”,")))
            return true;
    }
    return false;
}

static mil_diagnostics *emptied(mil_diagnostics *list) {
    *list = (mil_diagnostics){.arena = list->arena};
    return list;
}

static bool blame_marker(mil_program *program, const mil_diagnostic *fault) {
    mil_span line = mil_source_line(&program->source, fault->span.start, LINE_REACH);
    const mil_near_miss *kind = mil_near_miss_of_line(mil_source_slice(&program->source, line));
    if (kind)
        mil_help(mil_diagnose(emptied(&program->diagnostics), &mil_rule_input_not_mil, line,
                              "this is %s", kind->what),
                 "%s", kind->advice);
    return kind;
}

static bool blame_placeholder(mil_program *program, const mil_diagnostic *fault) {
    if (fault->rule != &mil_rule_syntax_placeholder)
        return false;
    mil_help(mil_diagnose(emptied(&program->diagnostics), fault->rule, fault->span, "%s",
                          fault->message),
             "%s", fault->help);
    return true;
}

static bool blame_mangling(mil_program *program, const mil_diagnostic *fault) {
    if (fault->edits.count)
        return false;
    const mil_source *source = &program->source;
    mil_span line = mil_source_line(source, fault->span.start, LINE_REACH);
    const mangling *damage =
        mangling_at(mil_source_slice(source, (mil_span){fault->span.start, source->length}));
    if (!damage && closes_with_curly_quote(mil_source_slice(source, line)))
        damage = quotes;
    if (damage)
        mil_help(mil_diagnose(emptied(&program->diagnostics), &mil_rule_syntax_invalid_token,
                              fault->span, "%s", damage->message),
                 "%s", damage->help);
    return damage;
}

static bool blames_any(mil_program *program,
                       bool (*blame)(mil_program *program, const mil_diagnostic *fault)) {
    for (size_t i = 0; i < program->diagnostics.kept.count; i++) {
        const mil_diagnostic *fault = program->diagnostics.kept.items[i];
        if (fault->severity == MIL_ERROR && mil_rule_in_family(fault->rule, "syntax/") &&
            blame(program, fault))
            return true;
    }
    return false;
}

void mil_keep_only_root_cause(mil_program *program) {
    // The prose around a fence may hold anything, so markers come first.
    if (!mil_diagnostics_count(&program->diagnostics, MIL_ERROR, "input/") &&
        !blames_any(program, blame_marker) && !blames_any(program, blame_placeholder))
        blames_any(program, blame_mangling);
}
