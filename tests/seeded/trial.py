"""Builds one program for the host, by full LTO and by the linker, and compares what the kernels compute."""

import os
import random
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from generate import generate

HERE = Path(__file__).resolve().parent
MODES = ("pieces", "edit", "whole", "units", "mixed")
UNKNOWN_INSTRUCTION = 3  # the exit code of run-kernels
SECONDS_FOR_A_COMMAND = 600
FIRST_WITH_RECORDS = 23  # release of clang

COMMON_FLAGS = ["-w", f"-I{HERE / 'device'}", "-fvisibility=hidden"]
CLASS_FLAGS = ["-std=c++17", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"]
LANGUAGE_FLAGS = {"c": ["-std=gnu17"], "cpp": CLASS_FLAGS, "hip": CLASS_FLAGS}


class Failure(Exception):
    def __init__(self, message, status=None):
        super().__init__(message)
        self.status = status


@dataclass
class Outcome:
    seed: int
    kinds: list
    modes: list = field(default_factory=list)
    failures: dict = field(default_factory=dict)  # of the linker, or of these tests, by mode
    compiler_faults: dict = field(default_factory=dict)


def first_difference(expected, found):
    for wanted, got in zip_longest(expected.splitlines(), found.splitlines(), fillvalue=""):
        name = (wanted or got).partition(":")[0]
        for index, (a, b) in enumerate(zip_longest(wanted.split()[1:], got.split()[1:])):
            if a != b:
                return f"{name}[{index}] is {b}, and on the host {a}"
    return "the results differ from the host's"


class Trial:
    def __init__(self, seed, options):
        self.options, self.program = options, generate(seed, options.release)
        self.random = random.Random(seed)
        self.folder = options.folder / str(seed)
        self.outcome = Outcome(seed, self.program.kinds)
        self.units = self.program.units
        self.bitcode = [f"{unit.name}.bc" for unit in self.units]
        self.possible_objects = [unit for unit in self.units if options.release >= FIRST_WITH_RECORDS and not unit.needs_lto]
        self.expected = ""

    def run(self, *command):
        """The file `commands` can repeat each step by hand."""
        words = list(map(str, command))
        with open(self.folder / "commands", "a") as log:
            print(shlex.join(words), file=log)
        try:
            done = subprocess.run(
                words, cwd=self.folder, capture_output=True, text=True, errors="replace", timeout=SECONDS_FOR_A_COMMAND
            )
        except subprocess.TimeoutExpired as error:
            raise Failure(f"{Path(words[0]).name} does not end") from error
        if done.returncode:
            said = "\n".join(done.stderr.splitlines()[:3])
            raise Failure(said or f"{Path(words[0]).name} ended with {done.returncode}", done.returncode)
        return done.stdout

    def compile(self, unit, output):
        processor = self.program.processor
        if unit.language == "hip":
            flags = [f"--offload-arch={processor}", "--offload-device-only", "--no-gpu-bundle-output", "-nogpuinc"]
            flags += ["-fgpu-rdc", f"-cuid={unit.name}", "-emit-llvm"]
        else:
            flags = ["--target=amdgcn-amd-amdhsa", f"-mcpu={processor}", "-flto"]
        flags += [*COMMON_FLAGS, *LANGUAGE_FLAGS[unit.language], *unit.flags, *self.program.target_flags]
        self.run(self.options.clang, "-nogpulib", *flags, "-c", unit.file, "-o", output)

    def make_object(self, unit):
        """The unit's bitcode has been through the optimizer, so only the back end is left."""
        flags = ["--target=amdgcn-amd-amdhsa", f"-mcpu={self.program.processor}", *self.program.target_flags]
        flags += [unit.flags[0], "-w", "-Xclang", "-disable-llvm-passes", "-mllvm", "-amdgpu-enable-object-linking"]
        self.run(self.options.clang, "-nogpulib", *flags, "-c", f"{unit.name}.bc", "-o", f"{unit.name}.o")
        return f"{unit.name}.o"

    def run_on_host(self, changed_units):
        for unit in changed_units:
            flags = ["-x", "c" if unit.language == "c" else "c++", *COMMON_FLAGS, *LANGUAGE_FLAGS[unit.language]]
            self.run("gcc", *flags, "-fPIC", "-pipe", "-c", unit.file, "-o", f"{unit.name}.host.o")
        self.run("gcc", "-shared", "-nostdlib", *(f"{unit.name}.host.o" for unit in self.units), "-lgcc", "-o", "host.so")
        self.expected = self.run(self.options.build / "tests/bin/run-on-host", "host.so", *self.program.steps())

    def check(self, image):
        found = self.run(self.options.build / "tests/bin/run-kernels", image, *self.program.steps())
        if found != self.expected:
            raise Failure(first_difference(self.expected, found))

    def check_full_lto(self, image):
        script = HERE.parent / "python/full_lto.py"
        self.run(sys.executable, "-S", script, self.options.clang, self.program.processor, image, *self.bitcode)
        self.check(image)

    def link(self, image, inputs, *flags, cache=""):
        library = [f"--libllvm={self.options.libllvm}"] if self.options.libllvm else []
        flags = [*flags, *library, *self.program.link_flags, *self.options.link_option, f"--cache-dir={cache}"]
        self.run(self.options.linker, *inputs, *flags, "--threads=1", "-o", image)

    def check_mode(self, mode):
        image = f"{mode}.hsaco"
        if mode == "edit":
            self.link(image, self.bitcode, cache="cache")
            self.link("cold.hsaco", self.bitcode)
            if (self.folder / image).read_bytes() != (self.folder / "cold.hsaco").read_bytes():
                self.outcome.failures["cache"] = "a warm cache and an empty one give different images"
        elif mode == "mixed":
            count = self.random.randint(1, len(self.units) - 1)
            chosen = self.random.sample(self.possible_objects, min(count, len(self.possible_objects)))
            self.link(image, [self.make_object(unit) if unit in chosen else f"{unit.name}.bc" for unit in self.units])
        else:
            self.link(image, self.bitcode, f"--lto-mode={mode}", cache="cache" if mode == "pieces" else "")
        self.check(image)

    def fails(self, step, *arguments):
        """Returns why. An unknown instruction is a gap in the interpreter, and ends the trial."""
        try:
            step(*arguments)
        except Failure as failure:
            if failure.status == UNKNOWN_INSTRUCTION:
                raise
            return str(failure)
        return None

    def prepare(self, units, edited=False):
        for unit in units:
            if edited:
                for name in (unit.file, f"{unit.name}.bc"):
                    os.rename(self.folder / name, self.folder / f"before-edit.{name}")
            (self.folder / unit.file).write_text(self.program.text(unit, edited))
            self.compile(unit, f"{unit.name}.bc")
        self.run_on_host(units)

    def judge(self, mode, control_fault):
        self.outcome.modes.append(mode)
        fault = self.fails(self.check_mode, mode)
        if fault and mode == "edit":
            control_fault = self.fails(self.check_full_lto, "edit-lto.hsaco")
            if control_fault:
                self.outcome.compiler_faults["full LTO after the edit"] = control_fault
        if fault:
            (self.outcome.compiler_faults if control_fault else self.outcome.failures)[mode] = fault

    def chosen_modes(self):
        """The default mode always, and one other, unless the modes are given."""
        modes = self.options.modes or ["edit", "edit", "whole", "units", "mixed", "mixed"]
        modes = [mode for mode in modes if mode != "mixed" or self.possible_objects]
        return modes if self.options.modes else ["pieces", self.random.choice(modes)]

    def perform(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        (self.folder / "program.h").write_text(self.program.header())
        modes = self.chosen_modes()
        try:
            self.prepare(self.units)
            control_fault = self.fails(self.check_full_lto, "lto.hsaco")
            if control_fault:
                self.outcome.compiler_faults["full LTO"] = control_fault
            for mode in MODES:
                if mode != "edit" and (mode in modes or (mode == "pieces" and "edit" in modes)):
                    self.judge(mode, control_fault)
            if "edit" in modes:
                self.prepare([self.program.edited_unit], edited=True)
                self.judge("edit", None)
        except Failure as failure:
            self.outcome.failures["the test itself"] = str(failure)
        if not (self.options.keep or self.outcome.failures or self.outcome.compiler_faults):
            shutil.rmtree(self.folder)
        return self.outcome
