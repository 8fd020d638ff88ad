"""Links a random program through a sequence of edits, and compares its DWARF with the stock link's.

usage: edits.py CLANG LIBLLVM FLAG...
"""

import re
import sys
from pathlib import Path

import full_lto
from compare import compare, compare_code
from compiled import compiled_pieces
from debug_program import KERNELS, UNITS, Program
from dwarf_facts import Image
from toolchain import SEED, link, run

CLANG, LIBLLVM, *FLAGS = sys.argv[1:]
HIP = ["-fgpu-rdc", "--offload-device-only", "--offload-arch=gfx90a", "-nogpulib", "-nogpuinc", "-emit-llvm", "-w"]
OPTIONS = [f"--libllvm={LIBLLVM}", "--gc-sections"]


def build(program, folder):
    sources = program.write(folder)
    run(CLANG, *HIP, *FLAGS, "-Iinclude", "-c", *sources, cwd=folder)
    return sorted(Path(folder).glob("*.bc"))


def relink(units):
    link(*units, *OPTIONS, "--cache-dir=cache", "--time-trace=trace", "-o", "warm")
    return compiled_pieces("trace")


def check_call_lines(folder):
    """llvm-symbolizer puts each call where the source has it."""
    marked = {
        f"{source.resolve()}:{number}"
        for source in Path(folder).glob("*.hip")
        for number, line in enumerate(source.read_text().splitlines(), 1)
        if line.endswith("// at")
    }
    calls = re.findall(r"s_swappc.*// (\w+):", run("llvm-objdump", "-d", "warm").stdout)
    places = run("llvm-symbolizer", "--output-style=GNU", "-e", "warm", *(f"0x{call}" for call in calls)).stdout
    assert len(marked) == UNITS and marked <= set(places.splitlines()), (marked, places)


def check(units, folder):
    link(*units, *OPTIONS, "--threads=3", "--verify", "-o", "cold")
    assert Path("warm").read_bytes() == Path("cold").read_bytes()
    check_call_lines(folder)

    # For remarks, LLVM gets the true lines. The code is the same, and LLVM writes all its DWARF.
    link(*units, *OPTIONS, "--opt-remarks-filename=remarks", "--opt-remarks-passes=none", "-o", "direct")
    run(sys.executable, full_lto.__file__, CLANG, "gfx90a", "stock", *units)
    ours = compare("warm", "stock", 1)
    assert compare_code(ours, Image("direct")) >= (UNITS if "-gline-tables-only" in FLAGS else UNITS * KERNELS + 2)
    if "-gline-tables-only" not in FLAGS:
        assert ours.type_counts()["::grid::Base"] == ours.type_counts()["::grid::Cell<int, 2>"] == 1
        places = dict(ours.placed_variables().values())
        assert places["::grid::_ZN4grid6ticketEv::issued"] == "_ZZN4grid6ticketEvE6issued"
        assert places["::_Z6opaquei::last"] == "_ZZ6opaqueiE4last"


program = Program(f"{SEED} {FLAGS}")
assert len(relink(build(program, "first"))) > UNITS

program.move_lines()
units = build(program, "moved")
assert relink(units) == []
# A unit describes the types of the templates that it prevails with.
assert all(": debug information" in piece for piece in relink(units[::-1]))

program.add_method()
assert all(": debug information" in piece for piece in relink(build(program, "moved")))

changed = program.change_kernel()
program.move_lines()
units = build(program, "moved")
code = [piece for piece in relink(units) if ": debug information" not in piece and ": data" not in piece]
assert len(code) == 1 and (changed in code[0] or "-O0" in FLAGS), code
check(units, "moved")
