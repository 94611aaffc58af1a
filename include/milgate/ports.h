// libmilgate: a function's inputs and outputs, as `milgate ports` lists them.
//
//     mil_function_ports *ports = mil_function_ports_new(program, NULL, NULL, 0);
//     const mil_port_info *port;
//     for (size_t i = 0; (port = mil_function_ports_input(ports, i)); i++)
//         printf("%s: %lld bytes\n", mil_port_name(port), (long long)mil_port_bytes(port));
//     mil_function_ports_free(ports);
//
// The conventions are those of milgate.h. The program need not pass, and no weights are read.
#ifndef MILGATE_PORTS_H
#define MILGATE_PORTS_H

#include <milgate/ane.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mil_function_ports mil_function_ports;
typedef struct mil_port_info mil_port_info;

// The name of each function in turn; NULL past the last.
MIL_API const char *mil_program_function(const mil_program *program, size_t index);

// A NULL function means the default one. The shapes settle the inputs' `?` sizes, as in
// mil_ane_select; with none, the defaults hold. The program must outlive the ports.
MIL_API mil_function_ports *mil_function_ports_new(const mil_program *program, const char *function,
                                                   const mil_ane_shape *shapes, size_t shape_count);
// Why there are no ports, such as a syntax error or an unknown function; or NULL.
MIL_API const char *mil_function_ports_error(const mil_function_ports *ports);
MIL_API void mil_function_ports_free(mil_function_ports *ports);

// In the order that Apple's compiler is expected to number them, with unused inputs last. NULL past
// the last. A state is an input.
MIL_API const mil_port_info *mil_function_ports_input(const mil_function_ports *ports,
                                                      size_t index);
MIL_API const mil_port_info *mil_function_ports_output(const mil_function_ports *ports,
                                                       size_t index);

MIL_API const char *mil_port_name(const mil_port_info *port);
// As declared: "tensor<fp16, [1, ?]>".
MIL_API const char *mil_port_type(const mil_port_info *port);
// The element type, such as "fp16". NULL for a list, a dict or a pixel buffer.
MIL_API const char *mil_port_dtype(const mil_port_info *port);
// At the chosen shapes. A size that is not known is negative.
MIL_API const int64_t *mil_port_dims(const mil_port_info *port, size_t *rank);
MIL_API bool mil_port_is_state(const mil_port_info *port);
// Apple's compiler may drop an input that is not used.
MIL_API bool mil_port_is_used(const mil_port_info *port);

// The layout that a host is expected to need on the direct route, in bytes; -1 if it is not known.
// A row is the last axis. The stride and the whole size include the padding of rows.
MIL_API int64_t mil_port_row_bytes(const mil_port_info *port);
MIL_API int64_t mil_port_row_stride(const mil_port_info *port);
MIL_API int64_t mil_port_bytes(const mil_port_info *port);

// The whole model as a caller of Core ML sees it, in JSON: which ports are images, optional or
// states, a classifier's label and probabilities, and the stages of a pipeline. A wrong request
// gives {"error": "…"}. NULL if memory ran out. Free it with mil_string_free.
MIL_API char *mil_program_interface(const mil_program *program, const char *function);

#ifdef __cplusplus
}
#endif

#endif
