#!/usr/bin/env python3
"""Times amdgpu-objlink beside ld.lld, full LTO and the floor of any link, and prints Markdown tables."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import generated
import real
from measure import Command, Cost, compare, run_once, single_run


def say(text: str) -> None:
    print(f"bench: {text}", file=sys.stderr, flush=True)


def print_table(title: str, columns: list[str], rows: Iterable[list[str]]) -> None:
    lines = [columns, ["---"] * len(columns), *rows]
    print(f"\n## {title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)


def show(cost: Cost | str) -> str:
    """A string says why there is no figure."""
    if isinstance(cost, str):
        return cost
    time = f"{cost.seconds:.1f} s" if cost.seconds >= 10 else f"{1000 * cost.seconds:.1f} ms"
    return f"{time}, {cost.peak_bytes / 1e6:.0f} MB"


@dataclass(frozen=True)
class Result:
    label: str
    ours: Cost
    floor: Cost
    lld: Cost | str
    output_bytes: int


@dataclass(frozen=True)
class Bench:
    linker: str
    floor: str
    root: Path
    rounds: int

    def folder(self, program: str, scale: int = 0, lto: bool = False) -> Path:
        """Builds the program, unless an earlier run has."""
        folder = self.root / (f"{program}-{scale}" if scale else f"{program}-lto" if lto else program)
        if not (folder / "inputs").exists():
            say(f"building {folder}")
            if scale:
                generated.generate(generated.SHAPES[program], scale, folder)
            else:
                real.build(program, self.root / "packages", folder, lto)
        return folder

    def lld(self) -> Command:
        return Command([real.llvm("ld.lld"), "-shared", "--no-undefined", "@inputs", "-o", "lld.out"])

    @cache
    def result(self, program: str, scale: int = 0) -> Result:
        folder = self.folder(program, scale)
        inputs = (folder / "inputs").read_text().split()
        ours = [self.linker, "@inputs", "-o", "ours.out"]
        objects = subprocess.run([*ours, "--trace"], cwd=folder, capture_output=True, check=True).stdout.count(b"\n")
        megabytes = sum((folder / name).stat().st_size for name in inputs) / 1e6
        size = (folder / "ours.out").stat().st_size
        say(f"timing {folder.name}")
        # ld.lld has no relocations for LDS, and a long chain of archive members overflows its stack.
        status = subprocess.run(self.lld().words, cwd=folder, capture_output=True, check=False).returncode
        peers = [self.lld()] if status == 0 else []
        costs = compare([Command(ours), Command([self.floor, "floor.out", str(size), *inputs]), *peers], folder, self.rounds)
        label = f"{program}: {objects} objects, {megabytes:.0f} MB"
        return Result(label, costs[0], costs[1], costs[2] if peers else "refuses" if status == 1 else "crashes", size)

    def serial_shares(self, program: str, scale: int = 0) -> list[float]:
        """On one thread, the time outside the loops that threads can share: as a part of the link up to the
        finished image, and as a part of the whole process."""
        folder = self.folder(program, scale)
        command = Command([self.linker, "@inputs", "-o", "ours.out", "--threads=1", "--time-trace=trace.json"])

        def shares() -> list[float]:
            process = 1e6 * run_once(command, folder)
            trace = json.loads((folder / "trace.json").read_text())
            link = next(span["dur"] for span in trace["traceEvents"] if span["name"] == "link")
            return [1 - trace["otherData"]["parallel_microseconds"] / whole for whole in (link, process)]

        return [statistics.median(column) for column in zip(*(shares() for _ in range(min(self.rounds, 9))))]

    @cache
    def lto(self, program: str) -> Cost:
        folder = self.folder(program, lto=True)
        say(f"timing {folder.name}, once")
        return single_run(Command([*self.lld().words, "-plugin-opt=mcpu=gfx90a"]), folder)


def speed(bench: Bench) -> None:
    def row(result: Result, lto: Cost | str) -> list[str]:
        ours, lld = result.ours, result.lld
        lead = ""
        if isinstance(lld, Cost):
            lead = f"{lld.seconds / ours.seconds:.1f} times, in {ours.peak_bytes / lld.peak_bytes:.0%}"
        output = f"{result.output_bytes / 1e6:.1f} MB"
        return [result.label, output, show(ours), show(lld), lead, show(lto), show(result.floor)]

    rows = [row(bench.result(program), bench.lto(program)) for program in real.PROGRAMS]
    rows += [row(bench.result("typical", scale), "no bitcode") for scale in (1, 10)]
    columns = ["Program", "Output", "amdgpu-objlink", "ld.lld", "Faster, and memory", "Full LTO", "Floor"]
    print_table("Time and peak memory", columns, rows)


def scaling(bench: Bench) -> None:
    def row(shape: str) -> list[str]:
        small, large = bench.result(shape, 1), bench.result(shape, 10)
        growth = f"{large.ours.seconds / small.ours.seconds:.1f}, {large.ours.peak_bytes / small.ours.peak_bytes:.1f}"
        return [small.label, show(small.ours), show(large.ours), growth, show(large.lld)]

    columns = ["Shape", "amdgpu-objlink", "On ten times the input", "Growth in time, memory", "ld.lld on the larger"]
    print_table("Ten times the input", columns, map(row, generated.SHAPES))


def threads(bench: Bench) -> None:
    programs = {program: (program, 0) for program in real.PROGRAMS}
    programs |= {f"{shape}, the larger": (shape, 10) for shape in generated.SHAPES}
    rows = ([label, *map("{:.0%}".format, bench.serial_shares(*program))] for label, program in programs.items())
    print_table("The share on one thread", ["Program", "Of the link", "Of the process"], rows)


def lds_by_kernel(image: Path) -> dict[str, int]:
    notes = subprocess.check_output([real.llvm("llvm-readelf"), "--notes", str(image)], text=True)
    pairs = re.findall(r"^    \.group_segment_fixed_size: +(\d+)$.*?^    \.name: +(\S+)$", notes, re.M | re.S)
    return {name: int(size) for size, name in pairs}


@dataclass(frozen=True)
class KernelLds:
    ours: int
    floor: int  # the sum of the variables that the kernel reaches
    padding: int  # the most that aligning them can add
    dynamic: bool  # kernels that share a dynamic array must all have the size of the largest
    lto: int


def lds(bench: Bench) -> None:
    folder = bench.folder("rocprim")
    subprocess.run([bench.linker, "@inputs", "-o", "ours.out", "--report=report.json"], cwd=folder, check=True)
    lto_image = bench.folder("rocprim", lto=True) / "lld.out"
    if not lto_image.exists():
        bench.lto("rocprim")
    with_lto = lds_by_kernel(lto_image)
    kernels = [
        KernelLds(
            ours=kernel["lds_bytes"],
            floor=sum(variable["size"] for variable in kernel["lds_variables"]),
            padding=sum(variable["alignment"] - 1 for variable in kernel["lds_variables"]),
            dynamic=any(variable["size"] == 0 for variable in kernel["lds_variables"]),
            lto=with_lto[kernel["name"]],
        )
        for kernel in json.loads((folder / "report.json").read_text())["kernels"]
    ]
    figures = {
        "Kernels": len(kernels),
        "Kernels with LDS": sum(k.floor > 0 for k in kernels),
        "Kernels at their floor": sum(0 < k.floor == k.ours for k in kernels),
        "Kernels above it by alignment at most": sum(0 < k.ours - k.floor <= k.padding for k in kernels),
        "Kernels above it by more": sum(k.ours - k.floor > k.padding for k in kernels),
        "Of those, with dynamic LDS": sum(k.ours - k.floor > k.padding and k.dynamic for k in kernels),
        "Most bytes above a floor": max(k.ours - k.floor for k in kernels),
        "Kernels with less LDS than under LTO": sum(k.ours < k.lto for k in kernels),
        "Kernels with more LDS than under LTO": sum(k.ours > k.lto for k in kernels),
        "Bytes in all: the floors": sum(k.floor for k in kernels),
        "Bytes in all: amdgpu-objlink": sum(k.ours for k in kernels),
        "Bytes in all: full LTO": sum(k.lto for k in kernels),
    }
    print_table("LDS of the rocPRIM program", ["", ""], ([name, str(value)] for name, value in figures.items()))


PARTS = {"speed": speed, "scaling": scaling, "threads": threads, "lds": lds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("linker", type=Path)
    parser.add_argument("floor", type=Path, help="the program of floor.c")
    parser.add_argument("cache", type=Path, help="where the programs are built and kept")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    linker, floor = (str(path.resolve()) for path in (arguments.linker, arguments.floor))
    bench = Bench(linker, floor, arguments.cache.resolve(), arguments.rounds)
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    peer = subprocess.check_output([real.llvm("ld.lld"), "--version"], text=True).strip()
    print(f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}; {peer}")
    try:
        for part in arguments.parts:
            PARTS[part](bench)
    except subprocess.CalledProcessError as failure:
        sys.exit(f"{failure}\n{(failure.stderr or b'').decode(errors='replace')}")


if __name__ == "__main__":
    main()
