#include "runtime/layouts.h"

#include "check/target/flow.h"
#include "graph/specialise.h"
#include "ops/shape.h"
#include "parser/buffer_layout.h"
#include "parser/pixel_formats.h"

static bool is_buffer(const mil_type *type) {
    return type && (type->kind == MIL_TYPE_TENSOR_BUFFER ||
                    type->kind == MIL_TYPE_CIRCULAR_BUFFER || type->kind == MIL_TYPE_PIXEL_BUFFER);
}

const mil_type *mil_sized_type_of(const mil_port *port) {
    const mil_type *type = port->variable->type;
    return is_buffer(type) ? type : mil_port_tensor(type);
}

bool mil_is_interleaved(const mil_type *type) {
    const mil_property *factors = mil_buffer_property(type, "interleave_factors");
    for (uint32_t i = 0; factors && i < factors->count; i++)
        if (factors->values[i] > 1)
            return true;
    return false;
}

static int64_t bytes_of(int64_t elements, mil_dtype dtype) {
    return mil_dim_divide_up(mil_dim_multiply(elements, mil_dtype_bits(dtype)), 8);
}

static int64_t row_count(const mil_type *type) {
    return mil_dims_product(type->dims, type->rank ? type->rank - 1 : 0);
}

// Strides count elements. The buffer ends where its longest axis does.
static void apply_strides(mil_port_layout *layout, const mil_type *type,
                          const mil_property *strides) {
    layout->row_stride = layout->bytes = MIL_DIM_UNKNOWN;
    if (!strides || strides->count != type->rank)
        return;
    int64_t length = 1;
    for (uint32_t axis = 0; axis < type->rank && length >= 0; axis++) {
        int64_t reach = mil_dim_multiply(type->dims[axis], strides->values[axis]);
        length = reach < 0 || reach > length ? reach : length;
    }
    layout->bytes = bytes_of(length, type->dtype);
    layout->row_stride =
        type->rank > 1 ? bytes_of(strides->values[type->rank - 2], type->dtype) : layout->bytes;
}

static mil_port_layout tensor_buffer_layout(const mil_type *type) {
    mil_port_layout layout = mil_port_layout_of(type->dtype, type->dims, type->rank);
    const mil_property *alignment = mil_buffer_property(type, "row_alignment_in_bytes");
    if (!alignment) {
        apply_strides(&layout, type, mil_buffer_property(type, "strides"));
        return layout;
    }
    int64_t unit = alignment->values[0];
    layout.row_stride = unit > 0 ? mil_dim_multiply(mil_dim_divide_up(layout.row_bytes, unit), unit)
                                 : MIL_DIM_UNKNOWN;
    layout.bytes = mil_dim_multiply(row_count(type), layout.row_stride);
    return layout;
}

// Of two planes, the rows are the first's. The size of a packed or compressed image is not known.
static mil_port_layout pixel_buffer_layout(const mil_type *type) {
    const mil_pixel_format *format = mil_pixel_format_named(mil_symbol_text(type->pixel_format));
    const mil_property *strides = mil_buffer_property(type, "bytes_per_row");
    int64_t pixel = format && format->pixel_bytes ? format->pixel_bytes : MIL_DIM_UNKNOWN;
    int64_t rows = row_count(type), width = type->rank ? type->dims[type->rank - 1] : 1;
    mil_port_layout layout =
        mil_port_layout_of(MIL_UINT8, (int64_t[]){rows, mil_dim_multiply(width, pixel)}, 2);
    if (strides && strides->count)
        layout.row_stride = strides->values[0];
    layout.bytes = pixel > 0 ? mil_dim_multiply(rows, layout.row_stride) : MIL_DIM_UNKNOWN;
    if (pixel > 0 && format->planes > 1) {
        int64_t chroma_rows = strstr(format->name, "420") ? mil_dim_divide_up(rows, 2) : rows;
        int64_t stride = strides && strides->count > 1 ? strides->values[1] : MIL_DIM_UNKNOWN;
        layout.bytes = mil_dim_add(layout.bytes, mil_dim_multiply(chroma_rows, stride));
    }
    return layout;
}

static void lay_out_buffers(mil_port_list *ports) {
    for (size_t i = 0; i < ports->count; i++) {
        mil_port *port = &ports->items[i];
        const mil_type *type = port->variable->type;
        if (!is_buffer(type))
            continue;
        port->dims = type->dims;
        port->layout = type->pixel_format ? pixel_buffer_layout(type) : tensor_buffer_layout(type);
    }
}

bool mil_has_typed_ports(const mil_function *function) {
    const mil_block *block = mil_function_block(function);
    for (uint32_t i = 0; i < block->output_count; i++)
        if (!mil_operand_type(&block->outputs[i]))
            return false;
    for (uint32_t i = 0; i < function->input_count; i++)
        if (!function->inputs[i].type)
            return false;
    return true;
}

mil_ports mil_port_layouts_at(mil_arena *arena, const mil_program *program,
                              const mil_function *function, const mil_input_shapes *shapes) {
    mil_graph *graph = mil_graph_of(arena, program, function, NULL);
    mil_graph_specialise(graph, shapes, NULL);
    const mil_function *sized = mil_graph_function(graph);
    mil_ports ports = mil_ports_of(arena, sized, mil_find_uses(arena, sized));
    lay_out_buffers(&ports.inputs);
    lay_out_buffers(&ports.outputs);
    return ports;
}
