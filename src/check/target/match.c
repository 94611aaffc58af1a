// From matches to findings.
#include <assert.h>
#include <stdio.h>

#include "check/target/rules.h"

mil_match *mil_match_rule(mil_target *t, const mil_target_rule *rule, mil_record record,
                          const char *format, ...) {
    assert(t->match_count < MIL_MAX_MATCHES);
    mil_match *match = &t->matches[t->match_count];
    t->match_count += t->is_direct || !rule->is_direct_only;
    *match = (mil_match){
        .rule = rule,
        .record = record,
        .severity = mil_record_severity(record, t->targets),
        .fix = rule->fix,
        .source_fix = rule->source_fix,
        .coreml_reason = rule->coreml_reason,
    };
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(match->fact, sizeof match->fact, format, arguments);
    va_end(arguments);
    return match;
}

static void put_refusers(mil_buffer *out, const mil_target *t, mil_record record) {
    mil_put(out, t->is_direct ? "; fails on " : "; cannot run on the ANE of ");
    if (record.refuses != MIL_EVERY_CHIP) {
        mil_put_chips(out, record.refuses, record.inferred);
        return;
    }
    mil_put(out, t->is_direct ? "every chip" : "any chip");
    if (record.inferred == MIL_EVERY_CHIP) {
        mil_put(out, " (inferred)");
    } else if (record.inferred) {
        mil_put(out, " (inferred for ");
        mil_put_chips(out, record.inferred, 0);
        mil_put_char(out, ')');
    }
}

static void put_record(mil_buffer *out, const mil_target *t, mil_record record) {
    mil_chip_set unknown = mil_record_unknown(record);
    if (unknown == MIL_EVERY_CHIP) {
        mil_put(out, "; the evidence is too thin to say which chips take it");
        return;
    }
    if (record.refuses)
        put_refusers(out, t, record);
    if (record.accepts) {
        mil_put(out, t->is_direct ? "; passes on " : "; eligible on ");
        mil_put_chips(out, record.accepts, record.inferred);
    }
    if (unknown & t->targets) {
        mil_put(out, "; unknown on ");
        mil_put_chips(out, unknown & t->targets, 0);
    } else if (unknown) {
        mil_put(out, "; unknown elsewhere");
    }
}

static void explain(mil_target *t, mil_diagnostic *finding, const mil_match *match) {
    if (!match->is_complete) {
        mil_buffer message = {.arena = t->arena};
        mil_put(&message, match->fact);
        put_record(&message, t, match->record);
        finding->message = mil_arena_string(finding->list->arena, message.data, message.length);
        mil_arena_release(message.data);
    }
    const char *fix = !t->is_direct && match->source_fix ? match->source_fix : match->fix;
    if (!t->is_direct && match->coreml_reason)
        mil_help(finding, "%s (in Core ML's words: %s)", fix, match->coreml_reason);
    else
        finding->help = fix;
}

bool mil_is_silenced(const mil_target *t, const mil_rule *rule, mil_span span) {
    const mil_diagnostics *list = t->checker->diagnostics;
    return list->is_silenced(list->silence_context, rule, span);
}

void mil_report_matches(mil_target *t, size_t first, mil_span span) {
    const mil_match *worst = NULL;
    for (size_t i = first; i < t->match_count; i++)
        if (t->matches[i].severity > (worst ? worst->severity : MIL_NOTE))
            worst = &t->matches[i];
    if (!worst)
        return;
    if (worst->rule == &mil_rule_fp32 && t->first_fp32 &&
        !mil_is_silenced(t, &mil_rule_fp32.rule, span)) {
        t->more_fp32++;
        return;
    }
    mil_diagnostic *finding =
        mil_diagnose_as(t->checker->diagnostics, &worst->rule->rule,
                        t->is_direct ? worst->severity : MIL_WARNING, span, "%s", worst->fact);
    if (finding)
        explain(t, finding, worst);
    if (finding && worst->rule == &mil_rule_fp32 && !t->is_direct)
        t->first_fp32 = finding;
}

void mil_report(mil_target *t, mil_span span) {
    mil_report_matches(t, 0, span);
    t->match_count = 0;
}

void mil_finish_reports(mil_target *t) {
    mil_diagnostic *finding = t->first_fp32;
    if (!t->more_fp32)
        return;
    int fact_length = (int)strcspn(finding->message, ";");
    finding->message =
        mil_arena_printf(finding->list->arena, "%.*s, as %s %zu more op%s%s", fact_length,
                         finding->message, t->more_fp32 == 1 ? "does" : "do", t->more_fp32,
                         mil_plural(t->more_fp32), finding->message + fact_length);
}

mil_diagnostic *mil_remark(mil_target *t, const mil_target_rule *rule, mil_span span,
                           const char *format, ...) {
    if (rule->is_direct_only && !t->is_direct)
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    mil_diagnostic *finding = mil_vdiagnose(t->checker->diagnostics, &rule->rule,
                                            rule->rule.severity, span, format, arguments);
    va_end(arguments);
    if (finding)
        finding->help = !t->is_direct && rule->source_fix ? rule->source_fix : rule->fix;
    return finding;
}
