// The description of a function that is to be written. It keeps what was known of each port that
// has not changed, and follows the program for the rest.
#pragma once

#include "ast/description.h"
#include "ast/tree.h"
#include "model/protobuf/wire.h"

typedef struct {
    const mil_function *parsed, *raised; // both NULL if there is no such function
} mil_function_forms;

// `known` is from the package, which has the function as `before`; or from a bundle's metadata; or
// is NULL. A port that Core ML cannot describe is a fault on the wire.
mil_interface mil_describe_function(mil_wire *wire, mil_function_forms function,
                                    mil_function_forms before, const mil_interface *known);

// Whether any port was changed, added or removed.
bool mil_interface_differs(const mil_interface *now, const mil_interface *before);
// The oldest version of the specification that has the ports that were revised.
int32_t mil_specification_for(const mil_interface *interface);

static inline void mil_require_specification(mil_description *model, int32_t specification) {
    if (model->specification < specification)
        model->specification = specification;
}

// Each name means its feature. A later call may add to the same index.
void mil_index_features(mil_symbols *index, const mil_model_features *features);
