// A linter over libmilgate: prints the errors that an M1 would find in a model.
#include <stdio.h>

#include <milgate/milgate.h>

int main(int count, char **arguments) {
    mil_options *options = mil_options_new();
    mil_program *program = count == 2 ? mil_program_load(arguments[1]) : NULL;
    mil_result *result = NULL;
    if (options && mil_options_set(options, "target", "m1"))
        result = mil_check(program, options);
    if (!result)
        fputs(count == 2 ? "out of memory\n" : "usage: lint PATH\n", stderr);

    for (size_t i = 0; result && i < mil_result_count(result); i++) {
        const mil_diagnostic *found = mil_result_diagnostic(result, i);
        if (mil_diagnostic_severity(found) == MIL_ERROR)
            printf("line %u: %s\n", mil_diagnostic_line(found), mil_diagnostic_message(found));
    }

    int status = !result ? 2 : !mil_result_ok(result);
    mil_result_free(result);
    mil_program_free(program);
    mil_options_free(options);
    return status;
}
