// The last layer of Qwen3-0.6B, with its weights as inputs: RMS norm, then the product with the
// head. Prints the program, and the check's report on stderr.
#include <stdio.h>

#include <milgate/builder.h>

// No axis may be as long as the vocabulary, so its 151,936 tokens come in 16 slices.
enum { WIDTH = 1024, POSITIONS = 32, SLICES = 16, TOKENS = 151936 / SLICES };

int main(void) {
    mil_builder *b = mil_builder_new(NULL);
    mil_var *gain = mil_build_input(b, "gain", "fp16", MIL_DIMS(WIDTH));
    mil_var *head = mil_build_input(b, "head", "fp16", MIL_DIMS(1, SLICES, TOKENS, WIDTH));
    mil_var *x = mil_build_input(b, "x", "fp16", MIL_DIMS(1, 1, WIDTH, POSITIONS));
    mil_var *normal = mil_build_rms_norm(b, x, gain, 2, 1e-6);
    mil_build_output(b, "logits", MIL_BUILD(b, "matmul", {"x", head}, {"y", normal}));

    mil_program *program = mil_builder_finish(b);
    mil_result *result = mil_check(program, NULL);
    char *text = mil_program_print(program, MIL_PRINT_CANONICAL);
    char *report = mil_result_render(result, "full");
    bool ok = text && report && mil_result_ok(result);
    puts(text ? text : "");
    fputs(report ? report : program ? "out of memory" : mil_builder_error(b), stderr);

    mil_string_free(report);
    mil_string_free(text);
    mil_result_free(result);
    mil_program_free(program);
    mil_builder_free(b);
    return !ok;
}
