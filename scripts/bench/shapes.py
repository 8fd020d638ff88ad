"""Shapes of programs on which the time of a link could grow faster than the program."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import real
from assembly import TARGET

KERNEL = "__attribute__((amdgpu_kernel)) void"
KERNELS_OVER_TABLE = 100


def one_line_kernels(count: int, edit: int) -> list[str]:
    return [f"{KERNEL} k{n}(int *p) {{ p[{n}] = *p + {1 + (0 if n else edit)}; }}" for n in range(count)]


def kernels_over_table(count: int, edit: int) -> list[str]:
    rows = ", ".join(f"{{{n}, {n % 97}.5f}}" for n in range(count))
    users = [
        f"{KERNEL} k{n}(float *p, int i) {{ p[{n}] = table[i].mass * table[i + {1 + (0 if n else edit)}].id; }}"
        for n in range(KERNELS_OVER_TABLE)
    ]
    return [f"const struct {{ int id; float mass; }} table[] = {{{rows}}};", *users]


def linked_constants(count: int, edit: int) -> list[str]:
    links = [f"const struct link l{n + 1} = {{{n}, &l{n}}};" for n in range(count)]
    walk = f"for (const struct link *l = &l{count}; l->id != *p; l = l->rest) p[{1 + edit}] += l->id;"
    return ["struct link { int id; const struct link *rest; } const l0;", *links, f"{KERNEL} k(int *p) {{ {walk} }}"]


@dataclass(frozen=True)
class Shape:
    label: str  # with {} for the size
    size: int
    write: Callable[[int, int], list[str]]  # the lines of a unit, by its size and its edit


SHAPES = [
    Shape("{:,} kernels in one unit", 3000, one_line_kernels),
    Shape(f"{KERNELS_OVER_TABLE} kernels over a table of {{:,}} structs", 100_000, kernels_over_table),
    Shape("{:,} linked constants", 3000, linked_constants),
]


def build(root: Path, shape: Shape, size: int) -> Path:
    """The folder is laid out as those of edited_programs.py are, with the edit `kernel`."""
    folder = root / f"{shape.write.__name__}-{size}"
    if not (folder / "complete").exists():
        for edit, version in enumerate(["program", "kernel"]):
            (folder / version).mkdir(parents=True, exist_ok=True)
            (folder / "unit.c").write_text("\n".join(shape.write(size, edit)) + "\n")
            real.run([*real.compiler(lto=True), *TARGET, "-nogpulib", "unit.c", "-o", f"{version}/unit.bc"], folder)
        (folder / "complete").touch()
    return folder


def fill_cache(cache: Path, count: int) -> None:
    """Adds entries of other projects, as links to a few files, which is quicker than writing them."""
    like = next(cache.glob("*/*.objlink"))
    for number in range(count):
        name = hashlib.md5(b"%d" % number).hexdigest()
        entry = cache / name[: len(like.parent.name)] / f"{name[-len(like.stem) :]}.objlink"
        entry.parent.mkdir(exist_ok=True)
        if number % 10_000:
            entry.hardlink_to(like)
        else:
            like = Path(shutil.copy(like, entry))
