"""Runs the verifier on code from other projects, and prints the evidence of docs/verifier.md.

usage: run.py FOLDER [llvm] [debian] [mutation]

The downloads and what is built from them stay in FOLDER, so a second run is quick. The exit status is
1 if there is a fault that known-faults.txt does not explain, or if a library's kernel is undecided.
"""

import os
import re
import resource
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent / "python"), str(HERE.parents[1] / "scripts" / "bench")]

import real  # noqa: E402
from mutation import Mutable, field_mutants, listed, record_mutants, verify  # noqa: E402

LLVM_SOURCE = "llvm-toolchain-19"
LIBRARIES = ["librocrand1", "librocsparse0"]
BACKEND_ONLY = ["-Xclang", "-disable-llvm-passes"]
CONFIGURATIONS = {
    "gfx90a": ["-mcpu=gfx90a", *BACKEND_ONLY],
    "gfx90a-optimized": ["-mcpu=gfx90a"],
    "gfx1100": ["-mcpu=gfx1100", *BACKEND_ONLY],
}


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, **options)


def succeeds(*command):
    """Many of LLVM's tests are for other targets or must fail, and some crash the compiler."""
    environment = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
    return subprocess.run(["timeout", "120", *map(str, command)], capture_output=True, env=environment).returncode == 0


def in_parallel(function, items):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(function, items))


def once(folder, fill):
    """Calls fill(folder) unless an earlier run has completed it."""
    if not (folder / "complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        fill(folder)
        (folder / "complete").touch()
    return folder


def download_llvm_tests(folder):
    """apt gets lists of its own for the sources, so this needs no root and changes no setting."""
    targets = run("apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE)", "Origin: Debian", "Component: main",
                  capture_output=True, text=True).stdout
    apt = folder / "apt"
    (apt / "lists" / "partial").mkdir(parents=True)
    (apt / "sources.list").write_text("".join(f"deb-src {line} main\n" for line in sorted(set(targets.splitlines()))))
    settings = {"Etc::SourceList": apt / "sources.list", "Etc::SourceParts": apt / "none", "State::Lists": apt / "lists", "Cache": apt}
    options = [f"-oDir::{name}={path}" for name, path in settings.items()]
    run("apt-get", "-qq", *options, "update")
    run("apt-get", "-qq", *options, "source", "--download-only", LLVM_SOURCE, cwd=apt)
    run("tar", "--extract", f"--file={next(apt.glob('*.orig.tar.*'))}", "--strip-components=5", "--wildcards",
        "--no-wildcards-match-slash", "*/llvm/test/CodeGen/AMDGPU/*.ll", cwd=folder)
    shutil.rmtree(apt)


def compile_tests(tests, flags, folder):
    clang = [os.environ["CLANG23"], "--target=amdgcn-amd-amdhsa", "-nogpulib", "-O2", "-w", "-fno-crash-diagnostics", *flags]
    clang += ["-mllvm", "-amdgpu-enable-object-linking", "-c"]
    in_parallel(lambda test: succeeds(*clang, test, "-o", folder / f"{test.stem}.o"), tests)


def findings_of_test(unit):
    """Those of the object, and if it links without others, of the image with it and alone."""
    image = unit.with_suffix(".image")
    linked = succeeds("amdgpu-objlink", unit, "-o", image)
    reports = [verify(unit), *([verify(image, unit), verify(image)] if linked else [])]
    return linked, *([finding for report in reports for finding in report[kind]] for kind in ("faults", "errors"))


def known_faults():
    lines = (line.split() for line in (HERE / "known-faults.txt").read_text().splitlines() if re.match(r"\w", line))
    return {test: set(checks) for test, *checks in lines}


def check_llvm_tests(folder):
    tests = sorted(once(folder / "llvm", download_llvm_tests).glob("*.ll"))
    known, passed = known_faults(), True
    for name, flags in CONFIGURATIONS.items():
        units = sorted(once(folder / name, lambda output: compile_tests(tests, flags, output)).glob("*.o"))
        assert units, "no test compiles"
        results = in_parallel(findings_of_test, units)
        faulted = [unit.stem for unit, (_, faults, _) in zip(units, results) if faults]
        print(f"LLVM's tests, {name}: {len(units)} of {len(tests)} compile, {sum(result[0] for result in results)} link, "
              f"{len(faulted)} have faults: {' '.join(faulted)}", flush=True)
        for unit, (_, faults, errors) in zip(units, results):
            for problem in errors + [f for f in faults if f["check"] not in known.get(unit.stem, ())][:3]:
                print(f"  unexplained: {problem}")
                passed = False
    return passed


def download_libraries(folder):
    run("apt-get", "-qq", "download", *LIBRARIES, cwd=folder)
    for package in folder.glob("*.deb"):
        run("dpkg", "--extract", package, folder)
        package.unlink()


def cpu_seconds_of_children():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def check_libraries(folder):
    files = once(folder / "debian", download_libraries).glob("usr/lib/*/lib*.so.*")
    libraries = sorted(path for path in files if not path.is_symlink())
    passed = len(libraries) == len(LIBRARIES)
    for library in libraries:
        start = cpu_seconds_of_children()
        report = verify(library)
        verdicts = Counter(kernel["verdict"] for kernel in report["kernels"])
        print(f"{library.name}: kernels {dict(verdicts)}, {cpu_seconds_of_children() - start:.1f} s of CPU", flush=True)
        passed &= report["verdict"] == "pass"
    return passed


def mutate_fields(inputs, scratch, made, caught):
    image = scratch / "image"
    run("amdgpu-objlink", *inputs, "-o", image, stderr=subprocess.DEVNULL)
    assert verify("--exact", image, *inputs)["verdict"] == "pass"
    mutants = list(field_mutants(Mutable(image), scratch, -1))
    faults = listed(verify(*(mutant[0] for mutant in mutants), *inputs), "faults")
    made["fields"] += len(mutants)
    caught["fields"] += sum(mutant[:3] in faults for mutant in mutants)


def mutate_records(path, scratch, made, caught):
    """Functions are checked apart, so one file changes a record of each. Type ids concern the whole object."""
    unit, rounds, turns = Mutable(path), defaultdict(list), Counter()
    for record, check, change in record_mutants(unit):
        owner = check, None if check == "type-id" else record.function
        rounds[check, turns[owner]].append(change)
        turns[owner] += 1
    files = {unit.write(scratch / f"{check}.{turn}.o", *changes): (check, len(changes)) for (check, turn), changes in rounds.items()}
    faults = Counter((file, check) for file, _, check in listed(verify(path, *files), "faults"))
    for file, (check, count) in files.items():
        made[check] += count
        caught[check] += min(faults[file, check], count)
        Path(file).unlink()


def mutate_program(inputs, scratch, made, caught):
    shutil.rmtree(scratch, ignore_errors=True)
    (scratch / "members").mkdir(parents=True)
    mutate_fields(inputs, scratch, made, caught)
    for archive in (path for path in inputs if path.suffix == ".a"):
        run(real.llvm("llvm-ar"), "x", archive, cwd=scratch / "members")
    for unit in [*(path for path in inputs if path.suffix == ".o"), *sorted(scratch.glob("members/*"))]:
        mutate_records(unit, scratch, made, caught)
    shutil.rmtree(scratch)


def check_mutants(folder):
    made, caught = Counter(), Counter()
    for program in "newlib", "rocprim":
        built = once(folder / program, lambda output: real.build(program, folder / "packages", output, lto=False))
        mutate_program([built / name for name in (built / "inputs").read_text().split()], folder / "mutants", made, caught)
    for check in sorted(made):
        print(f"mutants of {check}: {caught[check]} of {made[check]} caught")
    return caught["fields"] == made["fields"]


PARTS = {"llvm": check_llvm_tests, "debian": check_libraries, "mutation": check_mutants}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= PARTS.keys():
        sys.exit(__doc__)
    sys.exit(0 if all([PARTS[part](Path(sys.argv[1]).resolve()) for part in sys.argv[2:] or PARTS]) else 1)
