// Each UNIT has 24 small kernels. They differ in a constant, but for the three that only clear.
#include "mesh.h"

#if UNIT == 0
__device__ double upwind(double speed, double behind, double ahead) {
    return speed * (speed > 0 ? behind : ahead);
}
#endif

template <int STAGE> void advance(Extent all, Grid out, Grid in, Grid flow, int parts, double dt) {
    constexpr double weight = 1.5 + UNIT + STAGE / 8.0;
    each_cell(all, [=] __device__(int x, int y, int z) { out.at(x, y, z) = 0; });
    each_cell(all, [=] __device__(int x, int y, int z) {
        // The benchmark adds a line after the next.
        out.at(x, y, z) -= weight * dt * in.at(x, y, z);
    });
    each_cell(all, [=] __device__(int x, int y, int z) {
        const double around = in.at(x + 1, y, z) + in.at(x - 1, y, z) + in.at(x, y, z + 1);
        out.at(x, y, z) = (around + in.at(x, y, z - 1)) * weight;
    });
    each_cell(all, [=] __device__(int x, int y, int z) {
        for (int part = 0; part < parts; part++)
            out.at(x, y, z, part) = in.at(x, y, z, part) / (flow.at(x, y, z) + weight);
    });
    each_cell(all, [=] __device__(int x, int y, int z) {
        out.at(x, y, z) = hypot(in.at(x, y, z), flow.at(x, y, z) * weight);
    });
    each_cell(all, [=] __device__(int x, int y, int z) {
        out.at(x, y, z) += upwind(flow.at(x, y, z) * weight, in.at(x, y - 1, z), in.at(x, y, z));
    });
    each_cell(all, [=] __device__(int x, int y, int z) {
        if (z == 0)
            out.at(x, y, -1) = weight * out.at(x, y, all.layers - 1);
    });
    each_cell(all, [=] __device__(int x, int y, int z) {
        out.at(x, y, z) = fmax(in.at(x, y, z), sqrt(weight * flow.at(x, y, z)));
    });
}

template void advance<3 * UNIT>(Extent, Grid, Grid, Grid, int, double);
template void advance<3 * UNIT + 1>(Extent, Grid, Grid, Grid, int, double);
template void advance<3 * UNIT + 2>(Extent, Grid, Grid, Grid, int, double);
