#!/usr/bin/env python3
"""Times links of bitcode beside the stock full-LTO link, and prints Markdown tables.

All inputs are clang 22's. Each link is made with that compiler's libLLVM, and with release 23.
The stock link keeps nothing between runs, so it costs the same after any edit.
"""

import argparse
import json
import re
import shutil
import statistics
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import application
import edited_programs
import quality
import real
import shapes
from links import Link, cold_links, device_link, libraries, link, peak_megabytes, stock_linker, stock_wrapper

RELEASES = ["22", "23"]
EDITS = {"kernel": "one kernel edited", "comment": "a comment added at the top"}
OTHER_ENTRIES = 100_000


@dataclass(frozen=True)
class Bench:
    build: Path
    root: Path  # where inputs are built and kept
    scratch: Path
    rounds: int
    is_small: bool

    def linker(self, release: str, level: int = 2) -> list[str]:
        own = [f"--libllvm={libraries()[release]}", f"--cache-dir=cache{release}", "--verbose"]
        return [str(self.build / "bin" / "amdgpu-objlink"), *device_link(level), *own, "-o", f"image{release}"]

    def wrapper(self, release: str) -> list[str]:
        own = f"-Wl,--wrapper-verbose,--libllvm={libraries()[release]},--cache-dir=cache{release}"
        return [*stock_wrapper(), f"-B{self.build}/libexec/amdgpu-objlink", own]

    def size(self, full: int) -> int:
        return max(full // 10, 1) if self.is_small else full

    def copy_of(self, program: Path) -> Path:
        return Path(shutil.copytree(program, tempfile.mkdtemp(dir=self.scratch), dirs_exist_ok=True))


def print_heading(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def print_link_heading() -> None:
    ours = [f"{column}, LLVM {release}" for release in RELEASES for column in ("Ours", "Over stock", "Pieces")]
    print_heading("Link: wall, CPU", "Stock", *ours)


def times_of(run: Link) -> str:
    return f"{run.seconds:.2f} s, {run.processor_seconds:.2f} s"


def print_row(label: str, stock: Link, ours: list[Link]) -> None:
    cells = [label, times_of(stock)]
    for run in ours:
        shares = f"{run.seconds / stock.seconds:.3f}, {run.processor_seconds / stock.processor_seconds:.3f}"
        cells += [times_of(run), shares, f"{run.compiled} of {run.pieces}"]
    print(f"| {' | '.join(cells)} |", flush=True)


def time_edits(bench: Bench, label: str, built: Path, level: int = 2, runtime: str | None = None) -> Path:
    """Each edit starts from the program as it was. Returns a folder with the images of the last."""
    folder = bench.copy_of(built / "program")
    units = sorted(unit.name for unit in folder.iterdir()) + ([runtime] if runtime else [])
    commands = [[*bench.linker(release, level), *units] for release in RELEASES]
    stock, *ours = cold_links([[*stock_linker(level), *units], *commands], folder, bench.rounds)
    print_row(f"{label}, empty cache", stock, ours)
    print_row(f"{label}, no edit", stock, [link(command, folder) for command in commands])
    for edit in (edit for edit in EDITS if (built / edit).exists()):
        for version in "program", edit:
            shutil.copytree(built / version, folder, dirs_exist_ok=True)
        print_row(f"{label}, {EDITS[edit]}", stock, [link(command, folder) for command in commands])
    return folder


def report_application(bench: Bench) -> None:
    built = application.build(bench.root)
    folder = bench.copy_of(built / "program")
    units = sorted(unit.name for unit in folder.iterdir())
    host_only = [name for name in units if name.startswith("host-")]
    wrappers = [stock_wrapper(), *(bench.wrapper(release) for release in RELEASES)]
    print_link_heading()
    stock, *ours = cold_links([[*wrapper, *host_only] for wrapper in wrappers], folder, bench.rounds)
    print_row(f"The application's {len(host_only)} units without device code", stock, ours)
    commands = [[*wrapper, *units] for wrapper in wrappers]
    stock, *ours = cold_links(commands, folder, bench.rounds)
    print_row("The application, empty cache", stock, ours)
    print_row("The application, no edit", stock, [link(command, folder) for command in commands[1:]])
    shutil.copy(built / "edit" / "sorts.o", folder)
    print_row(f"The application, {EDITS['kernel']}", stock, [link(command, folder) for command in commands[1:]])


def report_newlib(bench: Bench) -> None:
    built = bench.root / "newlib-lto"
    if not (built / "inputs").exists():
        real.build("newlib", bench.root / "packages", built, lto=True)
    commands = [[*command, "@inputs"] for command in (stock_linker(), *map(bench.linker, RELEASES))]
    stock, *ours = cold_links(commands, bench.copy_of(built), bench.rounds)
    print_link_heading()
    print_row("Newlib, empty cache", stock, ours)


def report_mesh(bench: Bench) -> None:
    built = {level: edited_programs.build_mesh(bench.root, level, bench.size(8)) for level in edited_programs.MESH_LEVELS}
    print_link_heading()
    folders = {level: time_edits(bench, f"Mesh `{level}`", built[level], int(level[2])) for level in built}
    print_heading("Image", "Stock", *(f"Ours, LLVM {release}" for release in RELEASES))
    for level, folder in folders.items():
        stock, *ours = ((folder / f"image{release}").stat().st_size for release in ["", *RELEASES])
        cells = [f"{size / 1e3:,.0f} kB, {size / stock:.2f}" for size in ours]
        print(f"| Mesh `{level}` | {stock / 1e3:,.0f} kB | {' | '.join(cells)} |", flush=True)


def report_openmp(bench: Bench) -> None:
    runtime = str(edited_programs.openmp_runtime())
    built = {units: edited_programs.build_openmp(bench.root, units) for units in sorted({1, bench.size(10)})}
    print_link_heading()
    for units, folder in built.items():
        time_edits(bench, f"{5 * units} OpenMP regions", folder, runtime=runtime)


def report_shapes(bench: Bench) -> None:
    sized = [(shape, bench.size(size)) for shape in shapes.SHAPES for size in (shape.size // 10, shape.size)]
    built = {shape.label.format(size): shapes.build(bench.root, shape, size) for shape, size in sized}
    print_link_heading()
    for label, folder in built.items():
        time_edits(bench, label, folder)
    print_heading("Peak of all processes, empty cache", "Stock", *(f"Ours, LLVM {release}" for release in RELEASES))
    for label, folder in built.items():
        copy = bench.copy_of(folder / "program")
        peaks = [peak_megabytes([*command, "unit.bc"], copy) for command in (stock_linker(), *map(bench.linker, RELEASES))]
        print(f"| {label} | {' | '.join(peaks)} |", flush=True)


def report_cache(bench: Bench) -> None:
    built = shapes.build(bench.root, shapes.SHAPES[0], bench.size(shapes.SHAPES[0].size // 10))
    print_heading("Entries of other projects", "One kernel edited: wall, CPU")
    for count in 0, bench.size(OTHER_ENTRIES) // 10, bench.size(OTHER_ENTRIES):
        folder = bench.copy_of(built / "program")
        command = [*bench.linker("22"), "unit.bc"]
        link(command, folder)
        shapes.fill_cache(folder / "cache22", count)
        shutil.copy(built / "kernel" / "unit.bc", folder)
        print(f"| {count:,} | {times_of(link(command, folder))} |", flush=True)


def report_quality(bench: Bench) -> None:
    folder = bench.copy_of(application.build(bench.root) / "program")
    link([*bench.wrapper("23"), "-Wl,--save-temps", *sorted(unit.name for unit in folder.iterdir())], folder)
    modules = sorted(folder.glob("*-amdgcn-amd-amdhsa-*.o"))
    quality.report(bench.build / "bin" / "amdgpu-objinfo", modules, next(folder.glob("*.img")))


def write_copies(originals: Path, folder: Path, scale: int) -> list[str]:
    """Renaming within the string table of bitcode gives a unit with symbols of its own."""
    folder.mkdir()
    shutil.copy(originals / "shared.bc", folder)
    for number, name in enumerate(["kernels.bc"] * 2 * scale + ["host.bc"] * 12 * scale, start=1):
        content = (originals / name).read_bytes().replace(b"unit_000", b"unit_%03d" % number)
        content = re.sub(rb"__hip_cuid_[0-9a-f]{3}", b"__hip_cuid_%03d" % number, content)
        (folder / f"{number}-{name}").write_bytes(content)
    return sorted(unit.name for unit in folder.iterdir())


def planning(bench: Bench, units: list[str], folder: Path) -> str:
    """A link from a full cache on one thread, and the part of it outside the loops that threads can share."""
    runs: list[tuple[float, float]] = []
    for _ in range(9):
        link([*bench.linker("22"), "--threads=1", "--time-trace=trace.json", *units], folder)
        trace = json.loads((folder / "trace.json").read_text())
        whole = next(event["dur"] for event in trace["traceEvents"] if event["name"] == "link")
        runs.append((whole, whole - trace["otherData"]["parallel_microseconds"]))
    whole, serial = (float(statistics.median(column)) for column in zip(*runs))
    return f"{whole / 1e3:.0f} ms | {serial / 1e3:.0f} ms, {serial / whole:.0%}"


def report_scaling(bench: Bench) -> None:
    print_heading("Units", "Ours: peak of all processes", "Stock", "Relink, one thread", "Of that, serial")
    for scale in [1] if bench.is_small else [1, 10]:
        folder = bench.scratch / f"copies-{scale}"
        units = write_copies(application.build(bench.root) / "copied", folder, scale)
        peaks = [peak_megabytes([*command, *units], folder) for command in (bench.linker("22"), stock_linker())]
        print(f"| {len(units)} | {peaks[0]} | {peaks[1]} | {planning(bench, units, folder)} |", flush=True)


# Quality comes last. It loads libLLVM here, and our workers would then be charged for only a share of its pages.
PARTS: dict[str, Callable[[Bench], None]] = {
    "application": report_application,
    "newlib": report_newlib,
    "mesh": report_mesh,
    "openmp": report_openmp,
    "shapes": report_shapes,
    "cache": report_cache,
    "scaling": report_scaling,
    "quality": report_quality,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder; inputs are kept in its bench folder")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--rounds", type=int, default=1, help="of each link with an empty cache; the median counts")
    parser.add_argument("--small", action="store_true", help="a tenth of the generated inputs, to try the benchmark out")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.parts:
            PARTS[part](Bench(build, build / "bench", Path(scratch), arguments.rounds, arguments.small))


if __name__ == "__main__":
    main()
