#include "rewrite/limits/partition.h"

#include "ops/shape.h"
#include "rewrite/limits/sizes.h"

mil_partition_of_axis mil_partition_axis(int64_t length, int64_t most) {
    int64_t row_length = mil_largest_divisor(length, most), rows = length / row_length;
    return (mil_partition_of_axis){rows, row_length, mil_dim_divide_up(rows, most / row_length)};
}
