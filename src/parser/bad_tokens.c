#include "parser/bad_tokens.h"

#include "base/hash.h"
#include "parser/actions.h"
#include "parser/expected.h"

enum { LONGEST_PLACEHOLDER = 48 };

static const char template_advice[] =
    "this is a template, or its generator skipped the formatting (a missing `f` before a Python "
    "string?); check the text that it should produce";

static bool is_name_byte(char c) {
    return c == '_' || mil_is_digit(c) || (mil_lower(c) >= 'a' && mil_lower(c) <= 'z');
}

// `%d`, `%-3.1f`, `%1$d`, `%(dim)d`.
static size_t conversion_length(const char *text) {
    size_t length = 1;
    if (text[1] == '(') {
        for (length = 2; is_name_byte(text[length]);)
            length++;
        if (text[length++] != ')')
            return 0;
    }
    length += strspn(text + length, "0123456789.$-lzh");
    bool converts = text[length] && strchr("adefgisu@", text[length]);
    return converts && !is_name_byte(text[length + 1]) ? length + 1 : 0;
}

// The shell's `$dim` and CMake's `@dim@`.
static size_t variable_length(const char *text) {
    size_t length = 1;
    while (is_name_byte(text[length]))
        length++;
    return length == 1 ? 0 : *text == '$' ? length : text[length] == '@' ? length + 1 : 0;
}

// `{dim}`, `{2 * dims[0]}`, `{{ dim }}`, `${dim}`, `#{dim}` and Swift's `\(dim)`. Where braces may
// be meant as MIL, a name must follow at once; in a shape, `{}` and `{0}` count too.
static size_t field_length(const char *text, bool is_in_shape) {
    bool is_swift = text[0] == '\\' && text[1] == '(';
    bool is_doubled = is_in_shape && text[0] == '{' && text[1] == '{';
    bool has_sigil = (text[0] == '$' || text[0] == '#') && text[1] == '{';
    size_t opening = is_swift || is_doubled || has_sigil ? 2 : text[0] == '{';
    if (!opening || (!is_in_shape && (!is_name_byte(text[opening]) || mil_is_digit(text[opening]))))
        return 0;
    for (size_t at = opening, depth = 0; at < LONGEST_PLACEHOLDER; at++) {
        if (!depth && text[at] == (is_swift ? ')' : '}'))
            return at + 1 + (is_doubled && text[at + 1] == '}');
        if (strchr(depth && is_in_shape ? ";\n" : "\",;\n", text[at]))
            break;
        depth += text[at] == '(' || text[at] == '[';
        depth -= depth && (text[at] == ')' || text[at] == ']');
    }
    return 0;
}

static size_t placeholder_length(const char *text, bool is_in_shape) {
    if (*text == '%')
        return conversion_length(text);
    size_t length = *text == '$' || *text == '@' ? variable_length(text) : 0;
    return length ? length : field_length(text, is_in_shape);
}

bool mil_report_placeholder(mil_parser *p, uint32_t offset) {
    bool is_in_shape = offset == p->token.span.start && mil_accepts(p, MIL_TOKEN_QUESTION);
    size_t length = placeholder_length(p->program->source.text + offset, is_in_shape);
    if (length && !p->saw_placeholder) {
        mil_span span = {offset, offset + (uint32_t)length};
        mil_diagnostic *fault =
            mil_fault(p, &mil_rule_syntax_placeholder, span,
                      "`%s` is a format placeholder that was never filled in", mil_quote(p, span));
        mil_help(fault, "%s", template_advice);
        p->saw_placeholder = true;
    }
    return length;
}

// A format string doubles every brace. Nothing after that is worth parsing.
static bool report_doubled_brace(mil_parser *p) {
    if (p->token.kind != MIL_TOKEN_LBRACE || p->previous.kind != MIL_TOKEN_LBRACE ||
        p->previous.span.end != p->token.span.start || p->group_depth)
        return false;
    mil_diagnostic *fault =
        mil_fault(p, &mil_rule_syntax_placeholder, mil_span_join(p->previous.span, p->token.span),
                  "`{{` is how a format string writes `{`: this one was never filled in");
    mil_help(fault, "%s", template_advice);
    p->halted = true;
    return true;
}

bool mil_report_template(mil_parser *p) {
    return report_doubled_brace(p) || mil_report_placeholder(p, p->token.span.start) ||
           (p->previous.kind == MIL_TOKEN_LBRACE &&
            mil_report_placeholder(p, p->previous.span.start));
}

static void report_stray(mil_parser *p) {
    mil_span span = p->token.span;
    size_t at = 0;
    uint32_t character = mil_utf8_next(mil_text_at(p, span), &at);
    const mil_rule *rule = &mil_rule_syntax_invalid_token;
    mil_diagnostic *fault;
    if (character == MIL_BAD_CHARACTER)
        fault = mil_fault(p, rule, span, "the byte 0x%02X is not text",
                          (unsigned char)*mil_text_at(p, span).data);
    else if (character <= ' ' || character >= 0x7F)
        fault = mil_fault(p, rule, span, "the character U+%04X has no place outside a string",
                          character);
    else
        fault =
            mil_fault(p, rule, span, "expected %s, found `%c`", mil_expected(p), (char)character);
    if (character == '#')
        mil_help(fault, "a comment starts with `//`");
    else if (character == '\'')
        mil_help(fault, "strings take double quotes");
    else if (character == '%')
        mil_help(fault, "names have no `%%` in MIL text; that is how coremltools prints them");
    else if (character == ':' && p->lacks_equals)
        mil_help(fault, "write `%s = …`", mil_quote(p, p->previous.span));
    else if (!character)
        mil_help(fault, "if this ends a C string, leave it out of the length that is written");
    else if (character < 0x7F && strchr("+-*/", (int)character))
        mil_help(fault,
                 "MIL has no operators: write the number itself, or use an op such as `add`");
}

// Names from other tools: `input.1`, `/conv/output`, `layer-0`, `2nd`.

static bool is_foreign_mark(const char *text) {
    return *text == '.' || *text == '/' || (*text == '-' && text[1] != '>');
}

// The word that the rejected token is part of, if it is meant as a name; else an empty span.
static mil_span foreign_name_at(const mil_parser *p) {
    const char *text = p->program->source.text;
    mil_span word = {p->token.span.start, p->token.span.start};
    const char *first = text + word.start;
    if (p->previous.kind == MIL_TOKEN_ID && p->previous.span.end == word.start &&
        is_foreign_mark(first))
        word.start = p->previous.span.start;
    else if (p->group_depth || !mil_accepts(p, MIL_TOKEN_ID) ||
             (p->token.kind != MIL_TOKEN_BAD_NUMBER && !(*first == '/' && is_name_byte(first[1]))))
        return word;
    while (is_name_byte(text[word.end]) || is_foreign_mark(text + word.end))
        word.end++;
    return word;
}

// A name is one mistake, however often it is used.
static bool is_first_sight(mil_parser *p, mil_text word) {
    uint32_t hash = mil_hash_text(word);
    const mil_text *seen;
    for (size_t at = hash; (seen = mil_table_next(&p->foreign_names, hash, &at));)
        if (mil_text_equal(*seen, word))
            return false;
    mil_table_add(p->scratch, &p->foreign_names, hash,
                  mil_arena_copy(p->scratch, &word, 1, sizeof word));
    return true;
}

static void report_foreign_name(mil_parser *p, mil_span word) {
    mil_diagnostic *fault =
        mil_fault(p, &mil_rule_syntax_invalid_token, word, "a name cannot hold `%c`, as `%s` does",
                  *mil_text_at(p, p->token.span).data, mil_quote(p, word));
    mil_help(fault, "names are made of letters, digits, `_` and `@`: write `_` for it, here and at "
                    "every use");
}

bool mil_report_bad_token(mil_parser *p) {
    const mil_rule *rule = &mil_rule_syntax_invalid_token;
    mil_span span = p->token.span, word = foreign_name_at(p);
    if (word.end > word.start) {
        if (!is_first_sight(p, mil_text_at(p, word)))
            return true;
        if (word.start < span.start || p->token.kind != MIL_TOKEN_BAD_NUMBER) {
            report_foreign_name(p, word);
            return true;
        }
    }
    switch (p->token.kind) {
    case MIL_TOKEN_STRAY: report_stray(p); return true;
    case MIL_TOKEN_OPEN_STRING:
        mil_help(mil_fault(p, rule, span, "this string has no closing quote"), "end it with `\"`");
        return true;
    case MIL_TOKEN_OPEN_COMMENT:
        span.end = span.start + 2;
        mil_help(mil_fault(p, rule, span, "this comment is never closed"), "end it with `*/`");
        return true;
    case MIL_TOKEN_BAD_NUMBER:
        mil_help(
            mil_fault(p, rule, span, "`%s` is neither a number nor a name", mil_quote(p, span)),
            "numbers look like `3`, `-0.5`, `1e-6` or `0x1.8p-3`; a name cannot start with a "
            "digit");
        return true;
    default: return false;
    }
}
