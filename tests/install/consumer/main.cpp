// Uses the library from C++: builds a program whose weights stay in memory, and runs it.
#include <cstdio>

#include <milgate/builder.h>
#include <milgate/eval.h>
#include <milgate/ports.h>

static mil_program *build() {
    const float weights[] = {2, 3};
    int calls = 0;
    mil_builder *b = mil_builder_new(nullptr);
    mil_var *x = mil_build_input(b, "x", "fp32", MIL_DIMS(++calls, 2));
    mil_var *w = mil_build_weight(b, "w", "fp32", MIL_DIMS(calls, 2), "fp32", weights);
    mil_build_output(b, "y", MIL_BUILD(b, "mul", {"x", x}, {"y", w}));
    mil_program *program = mil_builder_finish(b);
    mil_builder_free(b);
    return program;
}

int main() {
    mil_program *program = build();
    if (!program)
        return 1;
    mil_function_ports *ports = mil_function_ports_new(program, nullptr, nullptr, 0);
    float x[] = {10, 100}, y[] = {0, 0};
    mil_eval_model *model;
    if (mil_eval_prepare(program, &model) || mil_eval_select(model, nullptr, nullptr, 0) ||
        mil_eval_set(model, "x", "fp32", x, sizeof x) || mil_eval_run(model) ||
        mil_eval_get(model, "y", "fp32", y, sizeof y))
        std::puts(mil_eval_error(model));
    std::printf("%s = %g %g\n", mil_port_type(mil_function_ports_output(ports, 0)), y[0], y[1]);
    mil_eval_free(model);
    mil_function_ports_free(ports);
    mil_program_free(program);
}
