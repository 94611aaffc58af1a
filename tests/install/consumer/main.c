// Prints the verdict on the program that it is given, using only what is installed.
#include <stdio.h>

#include <milgate/milgate.h>

// The library has a function of this name, which must not clash with a user's.
int mil_parse(void);
int mil_parse(void) {
    return 0;
}

int main(int count, char **arguments) {
    mil_program *program = mil_program_load(arguments[count - 1]);
    mil_result *result = mil_check(program, NULL);
    if (result)
        puts(mil_verdict_name(mil_result_verdict(result)));
    mil_result_free(result);
    mil_program_free(program);
    return mil_parse();
}
