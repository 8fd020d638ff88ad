"""Runs links of bitcode, ours and the stock one, and takes their cost."""

import os
import re
import resource
import shlex
import shutil
import statistics
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import real

CLANG_LINK = "--offload-new-driver -fgpu-rdc --hip-link --offload-arch=gfx90a -O2 -no-hip-rt -nogpulib -shared".split()
SAMPLE_SECONDS = 0.05


@dataclass(frozen=True)
class Link:
    seconds: float
    processor_seconds: float
    compiled: int  # pieces, as --verbose counts them
    pieces: int


def device_link(level: int) -> list[str]:
    """What clang 22 gives ld.lld."""
    options = f"-shared --no-undefined -plugin-opt=mcpu=gfx90a -plugin-opt=O{level} --lto-CGO{level} --lto-partitions=8"
    return [*options.split(), "-plugin-opt=-amdgpu-internalize-symbols", "--gc-sections", "-o", "image"]


def stock_wrapper() -> list[str]:
    return [real.llvm("clang"), *CLANG_LINK, "-o", "program.so"]


def stock_linker(level: int = 2) -> list[str]:
    return [real.llvm("ld.lld"), *device_link(level)]


def libraries() -> dict[str, Path]:
    """By release: the libLLVM of the compiler that wrote the bitcode, and the one with object linking."""
    folders = {"22": Path(real.llvm("..")), "23": Path(os.environ["CLANG23"]).resolve().parent.parent}
    return {release: max(folder.glob("lib/libLLVM.so*")).resolve() for release, folder in folders.items()}


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def link(command: list[str], folder: Path) -> Link:
    start, spent = time.perf_counter(), processor_seconds()
    run = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if run.returncode != 0:
        raise SystemExit(run.stdout)
    counts = re.findall(r"(\d+) of (\d+) pieces compiled", run.stdout)
    compiled, pieces = (sum(int(count[column]) for count in counts) for column in range(2))
    return Link(time.perf_counter() - start, processor_seconds() - spent, compiled, pieces)


def median_of(links: list[Link]) -> Link:
    seconds = statistics.median(each.seconds for each in links)
    return Link(seconds, statistics.median(each.processor_seconds for each in links), links[0].compiled, links[0].pieces)


def cold_links(commands: list[list[str]], folder: Path, rounds: int) -> list[Link]:
    """The commands take turns, so that a busy machine slows them alike. Their caches, cache*, are left full."""
    runs = []
    for _ in range(rounds):
        for cache in folder.glob("cache*"):
            shutil.rmtree(cache)
        runs.append([link(command, folder) for command in commands])
    return [median_of(list(column)) for column in zip(*runs)]


def resident_bytes(process: int) -> list[int]:
    """Of a process and of each of its children. A page that several share is divided among them."""
    sizes = []
    with suppress(OSError, IndexError):
        sizes.append(1024 * int(Path(f"/proc/{process}/smaps_rollup").read_text().split("Pss:")[1].split()[0]))
        for children in Path(f"/proc/{process}/task").glob("*/children"):
            sizes += [size for child in children.read_text().split() for size in resident_bytes(int(child))]
    return sizes


def peak_megabytes(command: list[str], folder: Path) -> str:
    peak = 0
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, sum(resident_bytes(process.pid)))
            time.sleep(SAMPLE_SECONDS)
    if process.returncode != 0:
        raise SystemExit(f"this failed: {shlex.join(command)}")
    return f"{peak / 1e6:.0f} MB"
