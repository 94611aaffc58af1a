// Checks a program, compiles it for the Neural Engine, and runs it. It needs a Mac.
//
//     cc examples/run_on_ane.c $(pkg-config --cflags --libs milgate) -o run_on_ane
#include <stdio.h>
#include <string.h>

#include <milgate/ane.h>

static const char text[] =
    "program(1.3)\n"
    "{\n"
    "    func main<ios18>(tensor<fp16, [1, 2, 1, 2]> a, tensor<fp16, [1, 2, 1, 2]> b) {\n"
    "            tensor<fp16, [1, 2, 1, 2]> gap = sub(x = a, y = b)[name = string(\"gap\")];\n"
    "        } -> (gap);\n"
    "}\n";

static void print_port(const char *side, const mil_ane_port *port) {
    printf("%s %s: %s", side, mil_ane_port_name(port), mil_ane_port_type(port));
    for (size_t axis = 0; axis < mil_ane_port_rank(port); axis++)
        printf("%c%lld", axis ? 'x' : ' ', (long long)mil_ane_port_dims(port)[axis]);
    printf(", %zu bytes\n", mil_ane_port_size(port));
}

static bool run(mil_ane_model *model) {
    if (mil_ane_load(model) || mil_ane_select(model, "main", NULL, 0))
        return false;
    for (size_t i = 0; mil_ane_input(model, i); i++)
        print_port("input", mil_ane_input(model, i));
    for (size_t i = 0; mil_ane_output(model, i); i++)
        print_port("output", mil_ane_output(model, i));

    // The bits of fp16 numbers: 2, 3, 4 and 5, less 1.
    const uint16_t a[] = {0x4000, 0x4200, 0x4400, 0x4500}, b[] = {0x3C00, 0x3C00, 0x3C00, 0x3C00};
    uint16_t gap[4];
    if (mil_ane_set(model, "a", "fp16", a, sizeof a) ||
        mil_ane_set(model, "b", "fp16", b, sizeof b) || mil_ane_run(model) ||
        mil_ane_get(model, "gap", "fp16", gap, sizeof gap))
        return false;
    printf("gap = %04X %04X %04X %04X\n", gap[0], gap[1], gap[2], gap[3]);
    return true;
}

int main(void) {
    mil_options *options = mil_options_new();
    if (options)
        mil_ane_target_host(options);
    mil_program *program = mil_program_parse("gap.mil", text, strlen(text));
    mil_result *result = mil_check(program, options);

    // A program that fails the check has no pass, and goes no further.
    mil_ane_model *model;
    bool ran = !mil_ane_compile(mil_result_pass(result), &model) && run(model);
    if (!ran)
        fprintf(stderr, "%s\n", mil_ane_error(model));

    mil_ane_free(model);
    mil_result_free(result);
    mil_program_free(program);
    mil_options_free(options);
    return !ran;
}
