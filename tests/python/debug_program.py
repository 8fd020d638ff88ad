"""Random HIP programs with much for a debugger to see, and edits of them.

Each statement that ends in a comment "at" calls `opaque` exactly once, so a test knows where its calls are.
"""

import random
from pathlib import Path

UNITS = 2
KERNELS = 3

HEADER = """#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
namespace grid {
enum class Edge : short { wall = -1, open, wrap };
enum Unused { never };
typedef unsigned long Index;
struct Base { int id; unsigned flag : 3; };
template <class T, int N> struct Cell : Base {
  T values[N];
  union { int whole; float part; };
  static constexpr int size = N;
  METHOD
  __device__ T at(Index i) const { return values[i % N]; }
  template <class F> __device__ T fold(F f) const {
    T sum = 0;
    for (int i = 0; i < N; i++)
      sum = f(sum, values[i]);
    return sum;
  }
};
extern __device__ int calls;
__device__ inline int ticket() {
  static int issued;
  return ++issued;
}
__attribute__((always_inline)) __device__ inline int clamp(int x, short limit) {
  long wide = limit;
  if (x > wide)
    return limit;
  return x;
}
}
using grid::ticket;
__device__ int opaque(int);
template <int N> __global__ void fill(grid::Cell<float, N> *cells) {
  cells->values[cells->id] = cells->at(N + cells->flag);
}
template __global__ void fill<3>(grid::Cell<float, 3> *);
"""

ONCE = """__device__ int grid::calls;
__attribute__((noinline)) __device__ int opaque(int x) {
  static int last;
  int before = last;
  last = x;
  return before + grid::calls++;
}
"""

STATEMENTS = [
    "x += ticket();",
    "x = grid::clamp(x, p[{n}]);",
    "x += cell->at(x + {n});",
    "x += cell->fold([=](int a, int b) {{ return a * x + b * {n}; }});",
    "{{ struct Pair {{ int a, b; }} pair = {{x, p[{n}]}};\n    x = pair.a * pair.b; }}",
    "{{ using namespace grid; Edge edge = Edge(p[{n}]);\n    x += edge == Edge::wrap; }}",
    "if (x & {n})\n    p[1] = x;\n  else\n    p[1] = -x;",
    "for (int i = 0; i < p[{n}]; i++)\n    x ^= p[i];",
    "tile[x & 7] = x;\n  x += tile[p[{n}] & 7];",
    "x += hidden++;",
]


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.seeds = [[self.random.random() for _ in range(KERNELS)] for _ in range(UNITS)]
        self.above_header = self.method = self.indent = ""
        self.gaps = [[0] * KERNELS for _ in range(UNITS)]

    def move_lines(self):
        self.above_header += "// A comment.\n" * self.random.choice([1, 7, 300])
        self.gaps = [[self.random.choice([0, 1, 20]) for _ in range(KERNELS)] for _ in range(UNITS)]
        self.indent += "  "

    def add_method(self):
        self.method += f"__device__ int unused{len(self.method)}(double) const;"

    def change_kernel(self):
        unit, kernel = self.random.randrange(UNITS), self.random.randrange(KERNELS)
        self.seeds[unit][kernel] = self.random.random()
        return f"k{unit}{kernel}"

    def kernel(self, unit, kernel):
        choose = random.Random(self.seeds[unit][kernel])
        lines = [text.format(n=choose.randrange(2, 99)) for text in choose.sample(STATEMENTS, 4)]
        if kernel == 0:
            lines.append("x += opaque(x) + ticket() + hidden++; // at")
        body = "".join(f"{self.indent}  {line}\n" for line in ["int x = *p;", *lines, f"*p = x + {choose.randrange(10**6)};"])
        head = f'extern "C" __global__ void k{unit}{kernel}(int *p, const grid::Cell<int, {kernel + 2}> *cell)'
        return "\n" * self.gaps[unit][kernel] + f"{head} {{\n  __shared__ int tile[8];\n{body}}}\n"

    def write(self, folder):
        """Returns the names of the units."""
        Path(folder, "include").mkdir(parents=True, exist_ok=True)
        Path(folder, "include/grid.h").write_text(self.above_header + HEADER.replace("METHOD", self.method))
        for unit in range(UNITS):
            kernels = "".join(self.kernel(unit, kernel) for kernel in range(KERNELS))
            text = f'#include "grid.h"\nstatic __device__ int hidden;\n{ONCE * (unit == 0)}{kernels}'
            Path(folder, f"unit{unit}.hip").write_text(text)
        return [f"unit{unit}.hip" for unit in range(UNITS)]
