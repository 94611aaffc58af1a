#include "fix/repair.h"

#include "base/buffer.h"
#include "fix/bare_literal.h"
#include "fix/comments.h"
#include "fix/constant_type.h"
#include "fix/flat_list.h"
#include "fix/positional.h"
#include "fix/redefinition.h"
#include "fix/reserved_name.h"
#include "fix/return_statement.h"
#include "parser/rules.h"

// A guess takes for granted that its edit is what the author meant.
static void assume_edit(const mil_program *program, mil_diagnostic *finding) {
    mil_arena *arena = finding->list->arena;
    const mil_edit *edit = &finding->edits.items[0];
    const char *before = mil_excerpt(arena, mil_source_slice(&program->source, edit->span));
    const char *after = mil_excerpt(arena, mil_text_trim(mil_text_of(edit->replacement)));
    if (!*before)
        mil_assume(finding, "`%s` was left out", after);
    else if (!*after)
        mil_assume(finding, "`%s` is there by mistake", before);
    else
        mil_assume(finding, "`%s` is meant, not `%s`", after, before);
}

void mil_complete_repair(const mil_program *program, mil_diagnostic *finding) {
    const mil_function *function = mil_function_at(program, finding->span.start);
    const mil_op *op = function ? mil_op_at(function, finding->span.start) : NULL;
    if (finding->rule == &mil_rule_syntax_bare_literal)
        mil_settle_bare_literal(op, finding);
    else if (finding->rule == &mil_rule_syntax_literal && op)
        mil_nest_flat_list(program, op, finding);
    else if (finding->rule == &mil_rule_syntax_reserved_name && finding->edits.count)
        mil_settle_reserved_name(program, finding);
    else if (finding->rule == &mil_rule_mil_redefined_name && !finding->edits.count)
        mil_rename_redefinitions(program, finding->list);
    else if (strcmp(finding->rule->id, "mil/argument-type") == 0 && op && !finding->edits.count)
        mil_retype_constant(program, op, finding);
    else if (mil_rule_in_family(finding->rule, "syntax/") && !finding->edits.count &&
             !mil_move_returned_values(program, finding) &&
             finding->rule == &mil_rule_syntax_positional_argument && op)
        mil_name_arguments(program, op, finding);
    if (finding->edits.count && finding->safety == MIL_FIX_UNSAFE && !finding->assumption)
        assume_edit(program, finding);
    for (size_t i = 0; i < finding->edits.count; i++)
        mil_keep_comments(finding->list->arena, program, &finding->edits.items[i]);
}
