#!/usr/bin/env python3
"""Calculates how long a link of bitcode would take with many workers, and prints a Markdown table.

It replays the --time-trace of a local link with an empty cache. Tasks go to the first free worker in
the order in which the link started them. Nothing is charged for a queue, a network or shared memory.
Small pieces stay in the batches of that link, though more workers would get smaller ones.
"""

import argparse
import heapq
import json
from dataclasses import dataclass
from pathlib import Path

# As in src/lto/run/launcher.c. It weighs tasks by their instructions, and this script by their time.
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
class Link:
    start: float  # to find, hash and load libLLVM
    serial: float  # all else that no worker does, but for cutting
    cutting: float  # which the linker's threads share
    summaries: list[float]
    rounds: list[list[float]]  # of tasks; each starts when the one before has ended

    def copied(self, count: int) -> "Link":
        rounds = [[task for task in tasks for _ in range(count)] for tasks in self.rounds]
        return Link(self.start, self.serial * count, self.cutting * count, self.summaries * count, rounds)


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

    def run(self, seconds: float) -> float:
        """Returns when the task ends."""
        end = self.free[0] + seconds
        heapq.heapreplace(self.free, end)
        return end


def join_batches(pieces: list[Span], tick: float) -> list[float]:
    """The members of a batch follow each other without a gap."""
    tasks: list[float] = []
    end = -1.0
    for piece in pieces:
        if abs(piece.start - end) > 1.5 * tick:
            tasks.append(0)
        tasks[-1] += piece.seconds
        end = piece.start + piece.seconds
    return tasks


def read_trace(path: Path, cpu_seconds: float | None) -> Link:
    events = json.loads(path.read_text())["traceEvents"]
    total = max(event["ts"] + event["dur"] for event in events)
    scale = cpu_seconds / total if cpu_seconds else 1e-6
    spans = [Span(event["name"], event["tid"], event["ts"] * scale, event["dur"] * scale) for event in events]
    tasks = [span for span in spans if span.lane]
    summaries = [span.seconds for span in tasks if span.name.startswith("summarize ")]
    if {span.lane for span in tasks} != {1} or not summaries:
        raise SystemExit(f"{path} is not of a link of bitcode with --threads=1 and an empty cache")
    rounds = [join_batches(list(filter(span.holds, tasks)), scale) for span in spans if span.name == "round of pieces"]
    start = tasks[0].start - min(span.start + span.seconds for span in spans if span.name == "resolve_symbols")
    cutting = sum(span.seconds for span in spans if span.name == "cut")
    serial = total * scale - start - cutting - sum(span.seconds for span in tasks)
    return Link(start, serial, cutting, summaries, [tasks for tasks in rounds if tasks])


def before_pieces(link: Link, workers: int) -> Estimate:
    pool = Pool(workers)
    parts = {
        "one thread": link.start + link.serial,
        "summaries": max(pool.run(seconds) for seconds in link.summaries),
        "cutting": link.cutting / workers,
    }
    return Estimate(sum(parts.values()), parts)


def run_all(times: list[float], workers: int, kind: str) -> Estimate:
    pool = Pool(workers)
    parts = {"the workers": sum(times) / workers, f"the longest {kind}": max(times)}
    return Estimate(max(pool.run(seconds) for seconds in times), parts)


def commands_for(tasks: list[float], workers: int, launcher: Launcher) -> list[float]:
    enough = max(sum(tasks) / (workers * BATCHES_PER_SLOT), launcher.least_batch_seconds)
    batches: list[list[float]] = [[]]
    for seconds in tasks:
        if sum(batches[-1]) >= enough or len(batches[-1]) == MOST_JOBS_PER_BATCH:
            batches.append([])
        batches[-1].append(seconds)
    return [launcher.command_seconds + sum(batch) for batch in batches]


def describe(link: Link) -> str:
    times = [seconds for tasks in link.rounds for seconds in tasks]
    return (
        f"{len(times)} tasks in {len(link.rounds)} rounds: compiling {sum(times):.2f} s "
        f"(the longest {max(times):.2f} s), cutting {link.cutting:.2f} s, "
        f"summaries {sum(link.summaries):.2f} s, starting {link.start:.2f} s, the rest {link.serial:.2f} s.\n"
    )


def print_row(link: Link, copies: int, workers: int, launcher: Launcher) -> None:
    local = sum((run_all(tasks, workers, "tasks") for tasks in link.rounds), before_pieces(link, workers))
    rounds = (run_all(commands_for(tasks, workers, launcher), workers, "commands") for tasks in link.rounds)
    print(f"| {copies} | {workers} | {local} | {sum(rounds, before_pieces(link, launcher.local_workers))} |")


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
