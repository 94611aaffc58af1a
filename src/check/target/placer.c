#include "check/target/placer.h"

#include <stdlib.h>

#include "check/target/rules.h"

// Where an op runs on each chip, and so where its results are made.
typedef struct {
    mil_chip_set refused, doubted;
    mil_chip_set followed; // there, only because of an earlier op
    mil_chip_set crossed;  // there, an op on the other side has read the result
    uint16_t causes[MIL_CHIP_COUNT];
} seat;

typedef struct {
    mil_cause cause;
    mil_op_kind kind;
    uint32_t counted; // 1 + the index of the last op that it counted
} known_cause;

struct mil_placer {
    mil_eligibility found;
    mil_stand_ins stand_ins;
    seat *seats;                    // by variable index
    MIL_VECTOR(known_cause) causes; // at most one for each rule and kind of op
    seat unknown_sizes;
};

void mil_begin_placing(mil_target *t) {
    if (t->function->broken || (t->is_direct && t->checker->options->min_ane <= 0))
        return;
    t->placer = MIL_NEW(t->arena, struct mil_placer, 1);
    t->placer->found.function = t->function;
    t->placer->found.chips = t->targets ? t->targets : MIL_EVERY_CHIP;
    t->placer->stand_ins = mil_stand_ins_for(t->function);
    t->placer->seats = MIL_NEW(t->arena, seat, t->function->variable_count);
}

static uint16_t cause_of(mil_target *t, const mil_match *match, mil_span span) {
    struct mil_placer *p = t->placer;
    size_t index = 0;
    while (index < p->causes.count && (p->causes.items[index].cause.rule != &match->rule->rule ||
                                       p->causes.items[index].kind != match->kind))
        index++;
    if (index == p->causes.count) {
        mil_cause cause = {
            .rule = &match->rule->rule,
            .fact = mil_arena_string(t->checker->result->arena, match->fact, strlen(match->fact)),
            .fix = !t->is_direct && match->source_fix ? match->source_fix : match->fix,
            .span = span,
        };
        MIL_PUSH(t->arena, p->causes, (known_cause){cause, match->kind});
    }
    return (uint16_t)index;
}

// The first reason given for a chip stands, except that a refusal overrides a doubt. Returns the
// chips for which these reasons are taken.
static mil_chip_set claim(seat *s, mil_chip_set refused, mil_chip_set doubted, bool follows) {
    refused &= (mil_chip_set)~s->refused;
    doubted &= (mil_chip_set) ~(s->refused | s->doubted | refused);
    mil_chip_set taken = refused | doubted;
    s->refused |= refused;
    s->doubted = (mil_chip_set)((s->doubted | doubted) & ~refused);
    s->followed = (mil_chip_set)(follows ? s->followed | taken : s->followed & ~taken);
    return taken;
}

static void blame(mil_target *t, seat *s, const mil_match *match, mil_chip_set chips,
                  mil_span span) {
    chips &= t->placer->found.chips;
    mil_chip_set taken = claim(s, match->record.refuses & chips,
                               mil_record_unknown(match->record) & chips, match->is_repeat);
    uint16_t cause = taken ? cause_of(t, match, span) : 0;
    for (mil_chip chip = 0; chip < MIL_CHIP_COUNT; chip++)
        if (mil_chip_in(taken, chip))
            s->causes[chip] = cause;
}

static void inherit(seat *s, const seat *from, mil_chip_set chips, bool follows) {
    mil_chip_set taken = claim(s, from->refused & chips, from->doubted & chips, follows);
    for (mil_chip chip = 0; taken && chip < MIL_CHIP_COUNT; chip++)
        if (mil_chip_in(taken, chip))
            s->causes[chip] = from->causes[chip];
}

void mil_place_unknown_sizes(mil_target *t) {
    for (size_t i = 0; t->placer && i < t->match_count; i++)
        blame(t, &t->placer->unknown_sizes, &t->matches[i], MIL_EVERY_CHIP, t->function->name_span);
}

static const seat *seat_of(const mil_target *t, const mil_variable *variable) {
    static const seat nowhere = {0};
    return variable ? &t->placer->seats[variable->index] : &nowhere;
}

// An operand if there is one, else a result, else NULL.
static const mil_variable *find_unknown_size(const mil_op *op) {
    for (mil_reads reads = {op}; mil_next_read(&reads);)
        if (mil_has_unknown_size(reads.variable))
            return reads.variable;
    for (uint32_t i = 0; i < op->result_count; i++)
        if (mil_has_unknown_size(&op->results[i]))
            return &op->results[i];
    return NULL;
}

// A `?` comes from the inputs or, where their sizes are fixed, from an op such as `non_zero`.
static void blame_unknown_size(mil_target *t, seat *s, const mil_op *op,
                               const mil_variable *unknown) {
    inherit(s, &t->placer->unknown_sizes, MIL_EVERY_CHIP, false);
    if (unknown->op != op && !t->function->flexible)
        inherit(s, seat_of(t, unknown), seat_of(t, unknown)->refused, true);
}

// An op's own faults come first: mending an earlier op would not move it.
static seat choose_seat(mil_target *t, const mil_op *op) {
    seat s = {0};
    const mil_variable *unknown = find_unknown_size(op);
    t->placer->found.is_estimated |= unknown != NULL;
    if (unknown && mil_op_kind_of(op) == MIL_OP_shape) // it exists only because of the `?`
        blame_unknown_size(t, &s, op, unknown);
    const mil_match *end = t->matches + t->match_count;
    for (const mil_match *match = t->matches; match < end; match++)
        blame(t, &s, match, (mil_chip_set)~seat_of(t, match->because_of)->refused,
              mil_op_name_span(op));
    if (unknown)
        blame_unknown_size(t, &s, op, unknown);
    for (const mil_match *match = t->matches; match < end; match++)
        inherit(&s, seat_of(t, match->because_of), seat_of(t, match->because_of)->refused, true);
    for (mil_reads reads = {op}; mil_next_read(&reads);) {
        const seat *weight = seat_of(t, reads.variable);
        if (weight->refused | weight->doubted && mil_op_is_constant(reads.variable->op))
            inherit(&s, weight, MIL_EVERY_CHIP, true);
    }
    return s;
}

static mil_text name_of(const mil_op *op) {
    mil_text name;
    if (mil_value_string(mil_attribute_named(op->attributes, "name"), &name) && name.length)
        return name;
    return mil_symbol_text(op->result_count ? op->results[0].name : op->name);
}

// coremltools numbers its ops, but names a weight after its module.
static mil_op_label label_of(const mil_op *op) {
    bool is_lookup = mil_op_kind_of(op) == MIL_OP_gather;
    const mil_op *weight =
        mil_operand_producer(mil_op_operand(op, is_lookup ? MIL_ARG_x : MIL_ARG_weight));
    return (mil_op_label){name_of(op),
                          weight && mil_op_is_constant(weight) ? name_of(weight) : (mil_text){0}};
}

static void count_op(known_cause *known, const mil_op *op, bool follows) {
    mil_cause *cause = &known->cause;
    if (known->counted == op->index + 1)
        return;
    known->counted = op->index + 1;
    if (follows && cause->op_count) {
        cause->follower_count++;
        return;
    }
    cause->op_count++;
    if (cause->label_count < MIL_MOST_OP_NAMES)
        cause->labels[cause->label_count++] = label_of(op);
}

static void charge(struct mil_placer *p, const seat *s, const mil_op *op, mil_work work) {
    for (mil_chip chip = 0; chip < MIL_CHIP_COUNT; chip++) {
        if (!mil_chip_in(s->refused | s->doubted, chip))
            continue;
        known_cause *known = &p->causes.items[s->causes[chip]];
        mil_loss *own = &known->cause.losses[chip], *all = &p->found.losses[chip];
        bool is_refused = mil_chip_in(s->refused, chip);
        *(is_refused ? &known->cause.refuses : &known->cause.doubts) |= mil_chip_bit(chip);
        mil_work_add(is_refused ? &own->refused : &own->doubted, work);
        mil_work_add(is_refused ? &all->refused : &all->doubted, work);
        count_op(known, op, mil_chip_in(s->followed, chip));
    }
}

static void count_crossings(struct mil_placer *p, const seat *s, const mil_op *op) {
    for (mil_reads reads = {op}; mil_next_read(&reads);) {
        seat *from = &p->seats[reads.variable->index];
        mil_chip_set fresh = (mil_chip_set)((from->refused ^ s->refused) & ~from->crossed);
        if (!fresh || !reads.variable->op || mil_op_is_constant(reads.variable->op))
            continue;
        from->crossed |= fresh;
        for (mil_chip chip = 0; chip < MIL_CHIP_COUNT; chip++)
            p->found.crossings[chip] += mil_chip_in(fresh, chip);
    }
}

void mil_place_op(mil_target *t, uint32_t position) {
    struct mil_placer *p = t->placer;
    const mil_op *op = t->block->ops[position];
    if (!p || !mil_op_is_live(t->uses, op))
        return;
    seat s = choose_seat(t, op);
    mil_work work = {0};
    // A loop's body is counted once, since the number of rounds is not known.
    for (uint32_t i = mil_first_nested_index(t->block, position); i <= op->index; i++) {
        const mil_op *part = t->function->ops[i];
        mil_work_add(&work, mil_work_of(part, &p->stand_ins));
        p->found.op_count += !mil_op_is_constant(part);
        count_crossings(p, &s, part);
        for (uint32_t r = 0; r < part->result_count; r++)
            p->seats[part->results[r].index] = s;
    }
    mil_work_add(&p->found.work, work);
    charge(p, &s, op, work);
}

static double weight_of(const mil_cause *cause) {
    double sum = 0;
    for (mil_chip chip = 0; chip < MIL_CHIP_COUNT; chip++)
        sum += mil_work_amount(cause->losses[chip].refused) +
               mil_work_amount(cause->losses[chip].doubted);
    return sum;
}

static int compare_causes(const void *left, const void *right) {
    const mil_cause *a = left, *b = right;
    if (weight_of(a) != weight_of(b))
        return weight_of(a) > weight_of(b) ? -1 : 1;
    if (a->span.start != b->span.start)
        return a->span.start < b->span.start ? -1 : 1;
    return strcmp(a->rule->id, b->rule->id);
}

void mil_finish_placing(mil_target *t) {
    struct mil_placer *p = t->placer;
    if (!p)
        return;
    mil_result *result = t->checker->result;
    mil_cause *causes = MIL_NEW(result->arena, mil_cause, p->causes.count);
    for (size_t i = 0; i < p->causes.count; i++)
        if (p->causes.items[i].cause.op_count)
            causes[p->found.cause_count++] = p->causes.items[i].cause;
    qsort(causes, p->found.cause_count, sizeof *causes, compare_causes);
    p->found.causes = causes;
    MIL_PUSH(result->arena, result->eligibility, p->found);
    mil_check_share(t, &p->found);
}
