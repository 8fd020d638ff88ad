/* Each UNIT has five target regions of the usual kinds. */
#define JOIN(a, b) a##b
#define NAMED(name, unit) JOIN(name, unit)
#define WEIGHT (1.5 + UNIT)

#ifndef STEP
#define STEP 1
#endif

double clamp(double value, double most);
#pragma omp declare target to(clamp)

#if UNIT == 0
double clamp(double value, double most) {
    return value > most ? most : value < -most ? -most : value;
}
#endif

void NAMED(scale, UNIT)(double *out, const double *in, int count) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < count; i++)
        out[i] += STEP * WEIGHT * in[i];
}

void NAMED(smooth, UNIT)(double *out, const double *in, int side) {
#pragma omp target teams distribute parallel for collapse(2)
    for (int y = 1; y < side - 1; y++)
        for (int x = 1; x < side - 1; x++)
            out[y * side + x] = clamp(in[y * side + x - 1] + in[(y + 1) * side + x], WEIGHT);
}

double NAMED(norm, UNIT)(const double *in, int count) {
    double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < count; i++)
        sum += WEIGHT * in[i] * in[i];
    return sum;
}

void NAMED(by_rows, UNIT)(double *cells, int side) {
#pragma omp target teams distribute
    for (int y = 0; y < side; y++) {
        const double first = WEIGHT * cells[y * side];
#pragma omp parallel for
        for (int x = 1; x < side; x++)
            cells[y * side + x] -= first;
    }
}

void NAMED(wrap_around, UNIT)(double *cells, int count) {
#pragma omp target
    cells[0] = clamp(cells[count - 2], WEIGHT);
}
