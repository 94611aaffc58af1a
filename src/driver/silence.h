// Which findings the user has asked not to see: by --ignore, or by a comment on a statement.
#pragma once

#include "driver/directive_rule.h"
#include "driver/result.h"

// Sends them to result->silenced for as long as `scratch` lasts, and reports faulty comments.
void mil_start_silencing(mil_result *result, mil_arena *scratch);
// After the passes: notes each name in a comment that has silenced nothing.
void mil_report_unused_directives(mil_result *result);
// For one of result->silenced; if not, an option or the baseline has silenced it.
bool mil_is_silenced_by_comment(const mil_result *result, const mil_diagnostic *finding);

// Input and syntax errors cannot: without a tree of the whole text, a pass would mean nothing.
bool mil_can_be_silenced(const mil_rule *rule, mil_severity severity);
