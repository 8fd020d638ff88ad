#!/usr/bin/env python3
"""Times amdgpu-objinfo on Debian's rocSPARSE beside LLVM's tools, and holds its figures against theirs."""

import argparse
import json
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import real
from measure import Command, compare, single_run

PACKAGE = "librocsparse0"
KEYS = {
    "name": "name",
    "vgpr_count": "vgprs",
    "sgpr_count": "sgprs",
    "vgpr_spill_count": "vgpr_spills",
    "sgpr_spill_count": "sgpr_spills",
    "private_segment_fixed_size": "stack_bytes",
    "group_segment_fixed_size": "lds_bytes",
    "max_flat_workgroup_size": "max_workgroup_size",
}


def fetch(folder: Path) -> Path:
    """Unpacks the package into `folder`. Nothing is installed on the system."""
    if not (folder / "complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        real.run(["apt-get", "-qq", "download", PACKAGE], folder)
        real.run(["dpkg", "--extract", next(folder.glob("*.deb")).name, "."], folder)
        (folder / "complete").touch()
    return next(folder.glob("usr/lib/*/librocsparse.so.*.*"))


def count_disagreements(listing: Path, notes: Path) -> tuple[int, int]:
    """Returns the number of kernels in llvm-readelf's notes, and of those that are not in both."""
    ours = Counter(tuple(str(k[key]) for key in KEYS.values()) for k in json.loads(listing.read_text())["kernels"])
    text = notes.read_text()
    columns = [re.findall(rf"^  [ -] \.{key}: +(\S+)$", text, re.MULTILINE) for key in KEYS]
    theirs = Counter(zip(*columns, strict=True))
    return theirs.total(), (ours - theirs).total() + (theirs - ours).total()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("objinfo", type=Path)
    parser.add_argument("cache", type=Path, help="where the package is unpacked and kept")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    objinfo = str(arguments.objinfo.resolve())
    library = fetch(arguments.cache.resolve() / PACKAGE)
    folder = arguments.cache.resolve() / "objinfo"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "library").symlink_to(library)

    peer = f"{real.llvm('llvm-objdump')} --offloading library >/dev/null && {real.llvm('llvm-readelf')} --notes *gfx*"
    ours = {
        "amdgpu-objinfo": Command([objinfo, "library"], "table"),
        "amdgpu-objinfo --json": Command([objinfo, "--json", "library"], "json"),
        "amdgpu-objinfo --diff, with itself": Command([objinfo, "--diff", "library", "library"]),
    }
    costs = dict(zip(ours, compare(list(ours.values()), folder, arguments.rounds)))
    costs["llvm-objdump --offloading, then llvm-readelf --notes"] = single_run(Command(["sh", "-c", peer], "notes"), folder)
    kernels, disagreements = count_disagreements(folder / "json", folder / "notes")
    shutil.rmtree(folder)

    print(f"{PACKAGE}: {library.stat().st_size / 1e9:.1f} GB, {kernels} kernels, {disagreements} disagreements\n")
    print("| Command | Time | Peak memory |\n| --- | --- | --- |")
    for label, cost in costs.items():
        print(f"| `{label}` | {cost.seconds:.1f} s | {cost.peak_bytes / 1e6:.0f} MB |")
    sys.exit(1 if disagreements or not kernels else 0)


if __name__ == "__main__":
    main()
