#include "driver/directive_rule.h"

const mil_rule mil_rule_bad_directive = {
    .id = "mil/bad-directive",
    .severity = MIL_WARNING,
    .summary = "a `// milgate:` comment is not understood",
    .reason = "`// milgate: ignore RULE, …` silences rules or families for the statement on its "
              "line or, on a line of its own, for the next one. It covers the `func` and `} ->` "
              "lines in the same way. A reason may follow `--`.",
};

const mil_rule mil_rule_unused_directive = {
    .id = "mil/unused-directive",
    .severity = MIL_NOTE,
    .summary = "a `// milgate: ignore` comment silences nothing",
    .reason = "The finding has been mended, or the comment is on the wrong line. Left there, it "
              "would hide the finding if that came back. A rule that the check did not look for, "
              "such as one of the ANE under `--route none`, is not counted.",
};

const mil_rule *const mil_silence_rules[] = {&mil_rule_bad_directive, &mil_rule_unused_directive,
                                             NULL};
