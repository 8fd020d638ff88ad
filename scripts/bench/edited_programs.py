"""Programs of many small kernels as clang 22's bitcode, each before and after some edits.

A program's folder has `program`, and for each edit a folder of the units that it changes.
"""

import os
import shutil
from pathlib import Path

import real

DEVICE_ONLY = ["-w", "-c", "--offload-device-only", "-emit-llvm"]
EDITED_LINE = "out.at(x, y, z) -= weight * dt * in.at(x, y, z);\n"
MESH_LEVELS = ["-O3", "-O2 -g", "-O0 -g"]


def build_mesh(root: Path, level: str, units: int) -> Path:
    """Lambda kernels over HIP's headers. The edits are `kernel`, a line more, and `comment`, atop the header."""
    folder = root / f"mesh-{units}{level.replace(' ', '')}"
    if (folder / "complete").exists():
        return folder
    real.fetch(root / "packages")
    shutil.copytree(real.DEVICE / "mesh", folder, dirs_exist_ok=True)
    hip = real.hip_command(root / "packages", [real.llvm("clang"), *level.split(), *DEVICE_ONLY, "--no-gpu-bundle-output"])

    def compile_units(version: str, numbers: range, text: str) -> None:
        """Each unit has a file of its own, since no build has two versions of one file."""
        (folder / version).mkdir(exist_ok=True)
        for number in numbers:
            (folder / f"solver-{number}.hip").write_text(text)
        commands = ([*hip, f"-DUNIT={n}", f"-cuid={n}", f"solver-{n}.hip", "-o", f"{version}/{n}.bc"] for n in numbers)
        real.compile_all(commands, folder)

    header = folder / "mesh.h"
    original = (folder / "solver.hip").read_text()
    compile_units("program", range(units), original)
    edited = original.replace(EDITED_LINE, f"{EDITED_LINE}if (STAGE == 3 * UNIT) out.at(x, y, z, 1) = 1;\n")
    compile_units("kernel", range(units - 1, units), edited)
    header.write_text("// This moves every line.\n" + header.read_text())
    compile_units("comment", range(units), original)
    (folder / "complete").touch()
    return folder


def build_openmp(root: Path, units: int) -> Path:
    """Target regions in C. The edits are `kernel`, another constant, and `comment`, in a file that is saved anew."""
    folder = root / f"openmp-{units}"
    if (folder / "complete").exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    clang = [real.llvm("clang"), "-O2", "-fopenmp", "--offload-arch=gfx90a", "-nogpulib", *DEVICE_ONLY]

    def compile_units(version: str, numbers: range, *options: str) -> None:
        (folder / version).mkdir(exist_ok=True)
        real.compile_all(([*clang, *options, f"-DUNIT={n}", f"{n}.c", "-o", f"{version}/{n}.bc"] for n in numbers), folder)

    source = (real.DEVICE / "openmp" / "regions.c").read_text()
    for number in range(units):
        (folder / f"{number}.c").write_text(source)
    last = range(units - 1, units)
    compile_units("program", range(units))
    compile_units("kernel", last, "-DSTEP=2")
    (folder / "saved").write_text("/* This moves every region. */\n" + source)
    (folder / "saved").replace(folder / f"{last[0]}.c")
    compile_units("comment", last)
    (folder / "complete").touch()
    return folder


def openmp_runtime() -> Path:
    if not os.environ.get("OPENMP_DEVICE"):
        raise SystemExit("OPENMP_DEVICE is not set; scripts/setup builds the device runtime")
    return Path(os.environ["OPENMP_DEVICE"], "22", "libompdevice.a")
