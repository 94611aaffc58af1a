#include "ops/shape.h"

int64_t mil_dims_product(const int64_t *dims, uint32_t count) {
    int64_t product = 1;
    for (uint32_t i = 0; i < count; i++)
        product = mil_dim_multiply(product, dims[i]);
    return product;
}

bool mil_shape_broadcast(mil_shape *shape, const int64_t *dims, uint32_t rank,
                         int64_t clash[static 2]) {
    if (rank > shape->rank) {
        uint32_t added = rank - shape->rank;
        memmove(shape->dims + added, shape->dims, shape->rank * sizeof *dims);
        for (uint32_t i = 0; i < added; i++)
            shape->dims[i] = 1;
        shape->rank = rank;
    }
    int64_t *sizes = shape->dims + (shape->rank - rank);
    for (uint32_t i = 0; i < rank; i++) {
        if (dims[i] == 1)
            continue;
        if (sizes[i] != 1 && !mil_dims_agree(sizes[i], dims[i])) {
            clash[0] = sizes[i];
            clash[1] = dims[i];
            return false;
        }
        sizes[i] = sizes[i] == 1 ? dims[i] : mil_dim_merge(sizes[i], dims[i]);
    }
    return true;
}
