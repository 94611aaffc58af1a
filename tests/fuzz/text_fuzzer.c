// Text through the whole check, every report, the printer and the formatter.
#include "fuzzer.h"
#include "report/format.h"

static void check(const mil_program *program, size_t choice) {
    mil_options options = {.route = choice % 2 ? MIL_ROUTE_DIRECT : MIL_ROUTE_COREML};
    REQUIRE(mil_options_set(&options, "no-weights", "true"));
    mil_options_set(&options, "target", choice % 3 == 0 ? "m1,m5" : choice % 3 == 1 ? "m3" : "");
    mil_result *result = mil_check(program, &options);
    REQUIRE(result);
    for (size_t i = 0; i < mil_result_count(result); i++) {
        mil_span span = mil_result_diagnostic(result, i)->span;
        REQUIRE(span.start <= span.end && span.end <= program->source.length);
    }
    for (const mil_format *const *format = mil_formats; *format; format++)
        mil_string_free(mil_result_render(result, (*format)->name));
    mil_result_free(result);
}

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
    mil_program *program = mil_program_parse("fuzz.mil", (const char *)data, size);
    check(program, size);
    if (mil_program_is_whole(program)) {
        print_twice(program, MIL_PRINT_FORMATTED);
        print_twice(program, MIL_PRINT_CANONICAL);
        mil_string_free(mil_program_print(program, MIL_PRINT_JSON));
    }
    mil_program_free(program);
    return 0;
}
