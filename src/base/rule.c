#include "base/rule.h"

#include <string.h>

bool mil_rule_in_family(const mil_rule *rule, const char *family) {
    return strncmp(rule->id, family, strlen(family)) == 0;
}

const char *mil_severity_name(mil_severity severity) {
    static const char *const names[] = {
        [MIL_NOTE] = "note", [MIL_WARNING] = "warning", [MIL_ERROR] = "error"};
    return names[severity];
}
