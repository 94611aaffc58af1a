// The rule for faulty `// milgate:` comments. Reading those takes the list of all rules, which in
// turn takes this one; hence a file of its own.
#pragma once

#include "base/rule.h"

extern const mil_rule mil_rule_bad_directive, mil_rule_unused_directive;
extern const mil_rule *const mil_silence_rules[];
