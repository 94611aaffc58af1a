// The eligible share of a function's work, and the least that the user will accept.
#include "check/target/examples.h"
#include "check/target/rules.h"

static const mil_target_rule rule_min_share = {
    {
        .id = "ane/min-share",
        .severity = MIL_ERROR,
        .summary = "less of the work is eligible for the ANE than `--min-ane` asks",
        .reason = "Each function must reach the share on every target, or on every chip if none "
                  "is named. Work that is only in doubt counts as eligible. Silencing the cause "
                  "of a fallback does not raise the share.",
        .bad = RELU("tensor<fp32, [1, 32]>"),
        .good = RELU(ROW),
        .example_options = "route=coreml min-ane=90",
    },
    .fix = "mend the causes that cost the most work, or lower --min-ane",
};

const mil_rule *const mil_share_rules[] = {&rule_min_share.rule, NULL};

mil_chip mil_least_eligible_chip(const mil_eligibility *function) {
    mil_chip least = MIL_CHIP_COUNT;
    for (mil_chip chip = 0; chip < MIL_CHIP_COUNT; chip++)
        if (mil_chip_in(function->chips, chip) &&
            (least == MIL_CHIP_COUNT ||
             mil_eligible_share(function, chip) < mil_eligible_share(function, least)))
            least = chip;
    return least;
}

void mil_put_percent(mil_buffer *out, double percent) {
    int tenths = (int)(percent * 10 + 0.5);
    if (percent <= 0 || percent >= 100)
        mil_put(out, percent <= 0 ? "0%" : "100%");
    else if (tenths == 0 || tenths == 1000)
        mil_put(out, tenths ? ">99.9%" : "<0.1%");
    else
        mil_putf(out, "%d.%d%%", tenths / 10, tenths % 10);
}

void mil_check_share(mil_target *t, const mil_eligibility *found) {
    mil_chip chip = mil_least_eligible_chip(found);
    double share = mil_eligible_share(found, chip), least = t->checker->options->min_ane;
    if (share >= least || mil_verdict_of(t->checker->diagnostics) == MIL_INVALID)
        return;
    mil_buffer text = {.arena = t->arena};
    mil_put_percent(&text, share);
    mil_put(&text, " of the work is eligible for the ANE of ");
    mil_put_chips(&text, mil_chip_bit(chip), 0);
    mil_put(&text, ", and --min-ane asks for ");
    mil_put_decimal(&text, least, 6);
    mil_remark(t, &rule_min_share, t->function->name_span, "%s%%", mil_buffer_string(&text));
}
