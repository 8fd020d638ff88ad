#!/usr/bin/env python3
"""Calculates how long a link of bitcode would take with many workers, and prints a Markdown table.

It replays the --time-trace of a local link with an empty cache. Tasks go to the first free worker in
the order in which the link started them. Nothing is charged for a queue, a network or shared memory.
"""

import argparse
import heapq
import json
from dataclasses import dataclass
from pathlib import Path

# As in src/lto/run/launcher.c. It weighs pieces by their instructions, and this script by their time.
BATCHES_PER_SLOT = 4
MOST_JOBS_PER_BATCH = 200


@dataclass(frozen=True)
class Span:
    name: str
    lane: int
    start: float
    seconds: float

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start < self.start + self.seconds


@dataclass(frozen=True)
class Piece:
    cut: float
    compile: float


@dataclass(frozen=True)
class Link:
    start: float  # to hash and load libLLVM
    serial: float  # all else that no worker does
    summaries: list[float]
    waves: list[list[Piece]]  # each starts when the one before has ended

    def copied(self, count: int) -> "Link":
        waves = [[piece for piece in wave for _ in range(count)] for wave in self.waves]
        return Link(self.start, self.serial * count, self.summaries * count, waves)


@dataclass(frozen=True)
class Launcher:
    local_workers: int
    command_seconds: float
    least_batch_seconds: float


@dataclass(frozen=True)
class Estimate:
    seconds: float
    parts: dict[str, float]  # the time of each cause, were it the only one

    def __add__(self, other: "Estimate") -> "Estimate":
        parts = {cause: self.parts.get(cause, 0) + other.parts.get(cause, 0) for cause in self.parts | other.parts}
        return Estimate(self.seconds + other.seconds, parts)

    def __str__(self) -> str:
        cause, seconds = max(self.parts.items(), key=lambda part: part[1])
        return f"{self.seconds:.1f} s | {cause}, {seconds:.1f} s"


class Pool:
    def __init__(self, workers: int) -> None:
        self.free = [0.0] * workers

    def run(self, seconds: float, ready: float = 0) -> float:
        """Returns when the task ends."""
        end = max(self.free[0], ready) + seconds
        heapq.heapreplace(self.free, end)
        return end


def pair_pieces(spans: list[Span]) -> list[Piece]:
    cuts, compilations = spans[::2], spans[1::2]
    if [span.name == "cut" for span in spans] != [True, False] * len(compilations):
        raise SystemExit("a piece was cut but not compiled; trace a link with an empty --cache-dir=")
    return [Piece(cut.seconds, compiled.seconds) for cut, compiled in zip(cuts, compilations)]


def read_trace(path: Path, cpu_seconds: float | None) -> Link:
    events = json.loads(path.read_text())["traceEvents"]
    total = max(event["ts"] + event["dur"] for event in events)
    scale = cpu_seconds / total if cpu_seconds else 1e-6
    spans = [Span(event["name"], event["tid"], event["ts"] * scale, event["dur"] * scale) for event in events]
    tasks = [span for span in spans if span.lane]
    if {span.lane for span in tasks} != {1}:
        raise SystemExit(f"{path} is not of a link of bitcode with --threads=1 and an empty cache")
    summaries = [span.seconds for span in tasks if span.name.startswith("summarize ")]
    waves = [pair_pieces(list(filter(span.holds, tasks))) for span in spans if span.name == "wave of pieces"]
    start = tasks[0].start - min(span.start for span in spans if span.name == "compile_bitcode")
    serial = total * scale - start - sum(span.seconds for span in tasks)
    return Link(start, serial, summaries, [wave for wave in waves if wave])


def before_pieces(link: Link, workers: int) -> Estimate:
    pool = Pool(workers)
    summaries = max((pool.run(seconds) for seconds in link.summaries), default=0.0)
    serial = link.start + link.serial
    return Estimate(serial + summaries, {"one thread": serial, "summaries": summaries})


def local_wave(wave: list[Piece], workers: int) -> Estimate:
    pool = Pool(workers)
    times = [piece.cut + piece.compile for piece in wave]
    parts = {"the workers": sum(times) / workers, "the longest pieces": max(times)}
    return Estimate(max(pool.run(seconds) for seconds in times), parts)


def launched_wave(wave: list[Piece], workers: int, launcher: Launcher) -> Estimate:
    """A batch starts once its pieces are cut."""
    cutters, slots = Pool(launcher.local_workers), Pool(workers)
    enough = max(sum(piece.compile for piece in wave) / (workers * BATCHES_PER_SLOT), launcher.least_batch_seconds)
    commands: list[float] = []
    batch: list[float] = []
    ready = 0.0
    for number, piece in enumerate(wave, start=1):
        ready = max(ready, cutters.run(piece.cut))
        batch.append(piece.compile)
        if sum(batch) >= enough or len(batch) == MOST_JOBS_PER_BATCH or number == len(wave):
            commands.append(launcher.command_seconds + sum(batch))
            slots.run(commands[-1], ready)
            batch = []
    parts = {"the workers": sum(commands) / workers, "the longest commands": max(commands), "cutting": ready}
    return Estimate(max(slots.free), parts)


def describe(link: Link) -> str:
    pieces = [piece for wave in link.waves for piece in wave]
    return (
        f"{len(pieces)} pieces in {len(link.waves)} waves: compiling {sum(piece.compile for piece in pieces):.2f} s "
        f"(the longest {max(piece.compile for piece in pieces):.2f} s), cutting {sum(piece.cut for piece in pieces):.2f} s, "
        f"summaries {sum(link.summaries):.2f} s, starting {link.start:.2f} s, the rest {link.serial:.2f} s.\n"
    )


def print_row(link: Link, copies: int, workers: int, launcher: Launcher) -> None:
    local = sum((local_wave(wave, workers) for wave in link.waves), before_pieces(link, workers))
    waves = (launched_wave(wave, workers, launcher) for wave in link.waves)
    print(f"| {copies} | {workers} | {local} | {sum(waves, before_pieces(link, launcher.local_workers))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("trace", type=Path, help="of amdgpu-objlink --threads=1 --cache-dir= --time-trace=TRACE")
    parser.add_argument("--cpu-seconds", type=float, help="the link's CPU time, to which a busy machine's trace is scaled")
    parser.add_argument("--workers", type=int, nargs="+", default=[16, 64, 256], help="threads, or --launcher-jobs")
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 100], help="of the program, linked together")
    parser.add_argument("--local-workers", type=int, default=16, help="that summarize and cut under a launcher")
    parser.add_argument("--command-seconds", type=float, default=0.13, help="to launch a worker, and load libLLVM")
    parser.add_argument("--least-batch-seconds", type=float, default=0.9, help="that 2,000 instructions take")
    arguments = parser.parse_args()
    link = read_trace(arguments.trace, arguments.cpu_seconds)
    launcher = Launcher(arguments.local_workers, arguments.command_seconds, arguments.least_batch_seconds)
    print(describe(link))
    print("| Copies | Workers | On one machine | Bound by | Under a launcher | Bound by |\n|---|---|---|---|---|---|")
    for copies in arguments.copies:
        for workers in arguments.workers:
            print_row(link.copied(copies), copies, workers, launcher)


if __name__ == "__main__":
    main()
