// The last layer of Qwen3-0.6B, with its weights as inputs: RMS norm, then the product with the
// head. No axis may be as long as the vocabulary, so its 151,936 tokens come in 16 slices.
#include <milgate/builder.h>
#include <stdio.h>

int main(void) {
    mil_builder *b = mil_builder_new("final_layer.mil");
    mil_var *gain = mil_build_input(b, "gain", "fp16", MIL_DIMS(1024));
    mil_var *head = mil_build_input(b, "head", "fp16", MIL_DIMS(1, 16, 151936 / 16, 1024));
    mil_var *x = mil_build_input(b, "x", "fp16", MIL_DIMS(1, 1, 1024, 32));
    mil_var *normal = mil_build_rms_norm(b, x, gain, 2, 1e-6);
    mil_build_output(b, "logits", MIL_BUILD(b, "matmul", {"x", head}, {"y", normal}));

    mil_program *program = mil_builder_finish(b);
    int status = program ? 0 : 1;
    if (!program)
        fprintf(stderr, "%s\n", mil_builder_error(b));
    mil_program_free(program);
    mil_builder_free(b);
    return status;
}
