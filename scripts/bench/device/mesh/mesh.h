// A loop over the cells of a grid, in the style of the frameworks that make a kernel of each
// lambda.
#pragma once

#include <cmath>
#include <hip/hip_runtime.h>

struct Extent {
    int columns, rows, layers;
};

struct Grid {
    double *cells;
    long row_stride, layer_stride, part_stride;

    __device__ double &at(int x, int y, int z, int part = 0) const {
        return cells[x + y * row_stride + z * layer_stride + part * part_stride];
    }
};

__device__ double upwind(double speed, double behind, double ahead);

template <class Body> __global__ __launch_bounds__(128) void sweep(Extent extent, Body body) {
    const int plane = extent.columns * extent.rows;
    for (int n = blockIdx.x * blockDim.x + threadIdx.x; n < plane * extent.layers;
         n += gridDim.x * blockDim.x)
        body(n % extent.columns, n % plane / extent.columns, n / plane);
}

template <class Body> void each_cell(Extent extent, Body body) {
    sweep<<<208, 128>>>(extent, body);
}
