// Text through the whole check, every report, the printer and the formatter.
// seeds: *.mil
#include "fuzzer.h"

enum { PRINT_TURNS = 5 }; // prime to the choices of route and target

// What is printed parses, and prints the same again.
static void print_twice(const mil_program *program, mil_print_style style) {
    char *once = mil_program_print(program, style);
    mil_program *reread = mil_program_parse("again.mil", once, strlen(once));
    char *twice = mil_program_print(reread, style);
    REQUIRE(twice && strcmp(once, twice) == 0);
    mil_string_free(twice);
    mil_program_free(reread);
    mil_string_free(once);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const targets[] = {NULL, "m1,m5", "m3"};
    mil_program *program = mil_program_parse("fuzz.mil", (const char *)data, size);
    bool is_whole = mil_program_is_whole(program);
    if (is_whole && has_turn(size, 0, PRINT_TURNS))
        print_twice(program, MIL_PRINT_FORMATTED);
    if (is_whole && has_turn(size, 1, PRINT_TURNS))
        print_twice(program, MIL_PRINT_CANONICAL);
    if (is_whole && has_turn(size, 2, PRINT_TURNS))
        mil_string_free(mil_program_print(program, MIL_PRINT_JSON));
    check_and_free(program, size % 2 ? "direct" : "coreml", targets[size % 3]);
    return 0;
}
