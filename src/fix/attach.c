// The last pass of a check: gives findings the fixes that need more than their own rule knows.
#include "base/fold.h"
#include "check/checker.h"
#include "fix/graph_edits.h"
#include "fix/repair.h"
#include "fix/shape_filter.h"
#include "graph/edit.h"
#include "model/blob_data.h"
#include "model/weight_additions.h"
#include "ops/query.h"
#include "parser/rules.h"

// The graph of the function whose findings are at hand. Each rewrite is undone once it is printed,
// so that every fix stands alone.
typedef struct {
    const mil_function *function;
    mil_arena *arena;
    mil_graph *graph;
    mil_shape_filter shapes;
    const mil_checker *checker;
    bool lacked_store; // a rewrite had nowhere to put a weight
} open_function;

// A blob that cannot be read has a finding of its own.
static const uint8_t *read_blob(void *context, mil_arena *arena, const mil_blob *blob) {
    const open_function *open = context;
    mil_blob_reader reader = {.arena = arena, .program = open->checker->program};
    mil_text bytes;
    if (open->checker->no_weights || mil_read_blob(&reader, blob, &bytes))
        return NULL;
    return (const uint8_t *)bytes.data;
}

static const char *add_weight(void *context, mil_arena *arena, const mil_new_weight *weight,
                              uint64_t *offset) {
    open_function *open = context;
    const mil_program *program = open->checker->program;
    open->lacked_store = open->checker->no_weights || !mil_takes_added_weights(program);
    *offset = open->lacked_store ? 0 : mil_add_weight(arena, program, weight);
    return *offset ? MIL_ADDED_WEIGHTS_PATH : NULL;
}

static void open_graph(const mil_checker *checker, open_function *open,
                       const mil_function *function) {
    if (open->function == function)
        return;
    mil_arena_free(open->arena);
    mil_arena *arena = mil_arena_child(checker->scratch);
    const mil_program *program = checker->program;
    *open = (open_function){function, arena, .checker = checker};
    open->graph =
        mil_graph_of(arena, program, function, &(mil_weight_source){read_blob, add_weight, open});
    open->shapes = mil_shape_filter_for(arena, program, function, checker->target);
}

static void mention(mil_diagnostic *finding, mil_rewrite_offer offer) {
    const char *help = finding->help ? finding->help : "", *joint = *help ? "; " : "";
    if (offer.assumption)
        mil_help(finding, "%s%s`--fix --unsafe-fixes` %s, and assumes that %s", help, joint,
                 offer.summary, offer.assumption);
    else
        mil_help(finding, "%s%s`--fix` %s", help, joint, offer.summary);
}

static void give_edits(mil_diagnostic *finding, mil_edits edits, mil_rewrite_offer offer) {
    for (size_t i = 0; i < edits.count; i++)
        mil_fix(finding, MIL_FIX_SAFE, edits.items[i].span, "%s", edits.items[i].replacement);
    if (offer.assumption)
        mil_assume(finding, "%s", offer.assumption);
}

// A rewrite prints names, and one that is defined twice may then mean the other value. A new output
// would have to be added to every body.
static bool can_be_edited(const mil_program *program, const mil_target_finding *at) {
    const mil_function *function = at->function;
    if (mil_diagnostics_count(&program->diagnostics, MIL_ERROR, mil_rule_mil_redefined_name.id))
        return false;
    return function && !function->broken && function->bodies[0].opset != MIL_OPSET_INVALID &&
           (at->op || function->body_count == 1);
}

static mil_rewrite_site site_of(const mil_checker *checker, open_function *open,
                                const mil_target_finding *at) {
    open_graph(checker, open, at->function);
    mil_rewrite_site site = {open->graph, .shapes = open->shapes, .target = checker->target};
    if (checker->program->classifier)
        site.scores = checker->program->classifier->scores;
    if (at->op)
        site.op = mil_graph_op(open->graph, at->op);
    else if (at->tensor)
        site.input = mil_graph_variable(open->graph, at->tensor);
    return site;
}

static void describe(const mil_checker *checker, open_function *open, const mil_target_finding *at,
                     const mil_rewrite *rewrite, mil_arena *arena) {
    mil_rewrite_offer offer;
    mil_rewrite_site written = {.op = at->op, .input = at->tensor, .target = checker->target};
    if (mil_diagnostics_count(checker->diagnostics, MIL_ERROR, "mil/") ||
        !mil_describe_as_written(rewrite, checker->program, at->function, &written, arena,
                                 &offer)) {
        mil_rewrite_site site = site_of(checker, open, at);
        offer = mil_describe_rewrite(rewrite, &site, arena);
    }
    if (offer.summary)
        mention(at->finding, offer);
}

static void build(const mil_checker *checker, open_function *open, const mil_target_finding *at,
                  const mil_rewrite *rewrite, mil_arena *arena) {
    mil_rewrite_site site = site_of(checker, open, at);
    open->lacked_store = false;
    mil_rewrite_offer offer = mil_apply_rewrite(rewrite, &site, arena);
    if (open->lacked_store)
        describe(checker, open, at, rewrite, arena);
    if (!offer.summary)
        return;
    mention(at->finding, offer);
    give_edits(at->finding, mil_graph_text_edits(arena, checker->program, at->function, site.graph),
               offer);
    mil_graph_undo(site.graph);
}

// A package has no text for others to edit, so only its mending needs the edits.
static bool wants_edits(const mil_checker *checker) {
    const mil_program *program = checker->program;
    return checker->with_fixes &&
           (program->origin == MIL_FROM_TEXT || mil_takes_added_weights(program));
}

static void offer_rewrite(const mil_checker *checker, open_function *open,
                          const mil_target_finding *at) {
    const mil_rewrite *rewrite =
        mil_rewrite_for(at->finding->rule, mil_op_kind_of(at->op), &checker->target);
    if (!rewrite || !can_be_edited(checker->program, at))
        return;
    mil_arena *arena = mil_arena_child(checker->scratch);
    if (wants_edits(checker))
        build(checker, open, at, rewrite, arena);
    else
        describe(checker, open, at, rewrite, arena);
    mil_arena_free(arena);
}

static void use_crlf(mil_arena *arena, mil_edit *edit) {
    if (!strchr(edit->replacement, '\n'))
        return;
    mil_buffer text = {.arena = arena};
    for (const char *at = edit->replacement; *at; at++) {
        if (*at == '\n' && (at == edit->replacement || at[-1] != '\r'))
            mil_put_char(&text, '\r');
        mil_put_char(&text, *at);
    }
    edit->replacement = mil_buffer_string(&text);
}

static bool has_crlf(const mil_source *source) {
    const char *feed = memchr(source->text, '\n', source->length);
    return feed && feed > source->text && feed[-1] == '\r';
}

void mil_attach_fixes(mil_checker *checker) {
    mil_diagnostics *list = checker->diagnostics;
    if (!list->kept.count)
        return;
    for (size_t i = 0; checker->program->origin == MIL_FROM_TEXT && i < list->kept.count; i++)
        mil_complete_repair(checker->program, list->kept.items[i]);

    open_function open = {0};
    mil_table seen = {0};
    for (size_t i = 0; i < checker->target_findings.count; i++) {
        const mil_target_finding *at = &checker->target_findings.items[i];
        // To describe a rewrite can take a graph of the function, which costs more than its check.
        if (!checker->hides_repeats || !mil_will_be_folded(checker->scratch, &seen, at->finding))
            offer_rewrite(checker, &open, at);
    }
    mil_arena_free(open.arena);

    if (!has_crlf(&checker->program->source))
        return;
    for (size_t i = 0; i < list->kept.count; i++)
        for (size_t e = 0; e < list->kept.items[i]->edits.count; e++)
            use_crlf(list->arena, &list->kept.items[i]->edits.items[e]);
}
