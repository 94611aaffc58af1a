#include "driver/silence.h"

#include "base/hash.h"
#include "driver/directive.h"
#include "driver/directive_rule.h"
#include "driver/rules.h"

// One name in a comment, and the part of the program that it is for.
typedef struct {
    uint32_t part;
    mil_text name;
    bool is_used;
} exemption;

// Where a comment gives one.
typedef struct {
    const exemption *exemption;
    mil_span comment;
} mention;

typedef struct mil_silencer {
    mil_result *result;
    mil_arena *scratch;
    mil_table exemptions;
    MIL_VECTOR(mention) mentions;
} silencer;

enum { NO_PART = 0 };

// A part is a statement without those nested in it, the head of a function, or its output list.
// It is known by an offset within it.
static uint32_t part_at(const mil_program *program, uint32_t offset) {
    const mil_function *function = mil_function_at(program, offset);
    if (!function)
        return NO_PART;
    const mil_op *op = mil_op_at(function, offset);
    if (op)
        return op->name_start;
    const mil_block *block = mil_function_block(function);
    if (offset <= block->span.start)
        return function->name_span.start;
    bool follows_ops = !block->op_count || offset >= block->ops[block->op_count - 1]->span.end;
    return follows_ops ? block->output_span.start : NO_PART;
}

static uint32_t hash_of(exemption key) {
    return (uint32_t)mil_hash_word(mil_hash_text(key.name), key.part);
}

static exemption *find_exemption(const mil_table *table, exemption key) {
    uint32_t hash = hash_of(key);
    exemption *known;
    for (size_t at = hash; (known = mil_table_next(table, hash, &at));)
        if (known->part == key.part && mil_text_equal(known->name, key.name))
            return known;
    return NULL;
}

// Those that name a finding's rule, and its family. Either may be NULL.
typedef struct {
    exemption *of_rule, *of_family;
} exemptions;

static exemptions exemptions_for(const silencer *s, const mil_rule *rule, mil_span span) {
    if (!s->exemptions.count)
        return (exemptions){0};
    uint32_t part = part_at(s->result->program, span.start);
    mil_text family = {rule->id, strcspn(rule->id, "/") + 1};
    return (exemptions){find_exemption(&s->exemptions, (exemption){part, mil_text_of(rule->id)}),
                        find_exemption(&s->exemptions, (exemption){part, family})};
}

bool mil_can_be_silenced(const mil_rule *rule, mil_severity severity) {
    return severity != MIL_ERROR ||
           !(mil_rule_in_family(rule, "input/") || mil_rule_in_family(rule, "syntax/"));
}

static bool is_silenced(const void *context, const mil_rule *rule, mil_span span) {
    const silencer *s = context;
    if (!mil_can_be_silenced(rule, rule->severity))
        return false;
    exemptions found = exemptions_for(s, rule, span);
    if (found.of_rule)
        found.of_rule->is_used = true;
    if (found.of_family)
        found.of_family->is_used = true;
    return found.of_rule || found.of_family || mil_options_ignore(&s->result->options, rule);
}

bool mil_is_silenced_by_comment(const mil_result *result, const mil_diagnostic *finding) {
    exemptions found = exemptions_for(result->silencer, finding->rule, finding->span);
    return found.of_rule || found.of_family;
}

static void report_fault(const silencer *s, const mil_directive *directive) {
    mil_diagnostics *list = &s->result->diagnostics;
    mil_span span = directive->comment;
    const char *word = mil_excerpt(s->scratch, directive->stray_word);
    const char *nearest = *word ? mil_rule_nearest(directive->stray_word) : NULL;
    if (directive->has_bare_reason)
        mil_help(mil_diagnose(list, &mil_rule_bad_directive, span,
                              "the list of rules ends before `%s`", word),
                 "put a comma between rules, and `--` before a reason");
    else if (*word)
        mil_help(mil_diagnose(list, &mil_rule_bad_directive, span,
                              "there is no rule or family `%s`", word),
                 nearest ? "did you mean `%s`?"
                         : "`milgate explain` lists the rules; a reason goes after `--`",
                 nearest);
    else if (!directive->names.count)
        mil_help(mil_diagnose(list, &mil_rule_bad_directive, span,
                              "this comment names no rule to ignore"),
                 "write `// milgate: ignore RULE`");
}

static void add_directive(void *context, const mil_directive *directive) {
    silencer *s = context;
    report_fault(s, directive);
    uint32_t part = part_at(s->result->program, directive->subject);
    mil_arena *arena = s->result->arena;
    for (size_t i = 0; i < directive->names.count; i++) {
        exemption key = {part, directive->names.items[i]},
                  *known = find_exemption(&s->exemptions, key);
        if (!known) {
            known = mil_arena_copy(arena, &key, 1, sizeof key);
            if (part != NO_PART)
                mil_table_add(arena, &s->exemptions, hash_of(key), known);
        }
        MIL_PUSH(s->scratch, s->mentions, (mention){known, directive->comment});
    }
}

void mil_start_silencing(mil_result *result, mil_arena *scratch) {
    silencer *s = result->silencer = MIL_NEW(result->arena, silencer, 1);
    *s = (silencer){result, scratch};
    mil_diagnostics *list = &result->diagnostics;
    list->is_silenced = is_silenced;
    list->silence_context = s;
    list->shows_invalidating = result->options.for_execution;
    mil_read_directives(scratch, result->program, add_directive, s);
}

// The route `coreml` lacks some rules of the ANE, and the comment may be there for the direct one.
static bool can_judge(const mil_result *result, mil_text name) {
    return mil_result_has_sought(result, name) &&
           !(result->route == MIL_ROUTE_COREML && mil_is_target_family(name));
}

// As exemptions without a name.
static mil_table parts_with_findings(const silencer *s) {
    mil_table parts = {0};
    const mil_diagnostics *list = &s->result->diagnostics;
    for (size_t i = 0; i < list->kept.count; i++) {
        exemption key = {part_at(s->result->program, list->kept.items[i]->span.start)};
        if (key.part != NO_PART && !find_exemption(&parts, key))
            mil_table_add(s->scratch, &parts, hash_of(key),
                          mil_arena_copy(s->scratch, &key, 1, sizeof key));
    }
    return parts;
}

// An invalid program is not wholly examined, and a statement's finding may hide its lesser ones.
void mil_report_unused_directives(mil_result *result) {
    const silencer *s = result->silencer;
    mil_diagnostics *list = &result->diagnostics;
    if (!s->mentions.count || mil_diagnostics_invalidate(list) || mil_diagnostics_omitted(list))
        return;
    mil_table busy = parts_with_findings(s);
    for (size_t i = 0; i < s->mentions.count; i++) {
        const exemption *named = s->mentions.items[i].exemption;
        if (named->is_used || !can_judge(result, named->name) ||
            find_exemption(&busy, (exemption){named->part}))
            continue;
        mil_help(mil_diagnose(list, &mil_rule_unused_directive, s->mentions.items[i].comment,
                              "there is no `%.*s` finding here to ignore",
                              MIL_TEXT_ARGS(named->name)),
                 "remove it from the comment, unless it is for another route or target");
    }
}
