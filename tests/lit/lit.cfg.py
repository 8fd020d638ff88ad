"""End-to-end tests. `make test` passes the build folder and the tools in the environment."""

import os
import sys

import lit.formats

config.name = "amdgpu-objlink"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)


def required(name):
    return os.environ.get(name) or lit_config.fatal(f"{name} is not set; run the tests with make")


build = os.path.abspath(required("BUILD"))
clang = required("CLANG23")
root = os.path.dirname(os.path.dirname(config.test_source_root))
tool_folders = [os.path.join(build, "bin"), os.path.join(build, "tests", "bin"), required("LLVM_BIN")]
config.test_exec_root = os.path.join(build, "lit")
config.environment.update(
    PATH=os.pathsep.join([*tool_folders, os.environ["PATH"]]),
    PYTHONPATH=os.path.join(root, "tests", "python"),
    PYTHONDONTWRITEBYTECODE="1",
    CLANG23=clang,
    LLVM_BIN=required("LLVM_BIN"),
    PROGRAMS=os.environ.get("PROGRAMS", "9"),
    SEED=os.environ.get("SEED", "1"),
    # A sanitizer's report must not look like one of our exit codes, or `not` would accept it.
    ASAN_OPTIONS="abort_on_error=1:allocator_may_return_null=1:verify_asan_link_order=0",
    UBSAN_OPTIONS="abort_on_error=1:print_stacktrace=1",
    TSAN_OPTIONS="abort_on_error=1:halt_on_error=1",
)

if os.environ.get("COMGR"):
    config.available_features.add("comgr")
    config.environment["COMGR"] = os.environ["COMGR"]
if len(os.sched_getaffinity(0)) > 1:
    config.available_features.add("several-cores")
if os.environ.get("SANITIZE"):
    config.available_features.add("sanitizer")

inputs = os.path.join(config.test_source_root, "Inputs")
amdgcn = f"{clang} --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O2 -w"
# A sanitizer reserves terabytes of address space, so there only the time is capped.
memory_cap = "" if os.environ.get("SANITIZE") else f"prlimit --as={512 << 20}"
config.substitutions += [
    # Unpacks the inputs after the "#--- NAME" lines into a new folder, and enters it.
    ("%prepare", "rm -rf %t && mkdir %t && if grep -q '^#--- ' %s; then split-file %s %t; fi && cd %t"),
    # As %cc, with the macros of device.h. Inputs/function.s writes functions with exact records.
    ("%compile", "%cc -fno-exceptions -fno-rtti -I%inputs -include %inputs/device.h"),
    ("%caller", "%inputs/device/caller.c"),  # a kernel `run` that calls `work`
    ("%callee", "%inputs/device/callee.c"),  # a `work` of 91 VGPRs
    # IMAGE [OBJECT...]: checks that descriptors and metadata agree, and prints them; with objects, LDS addresses too.
    ("%kernels", "%python %root/tests/python/kernels.py"),
    ("%run", "run-kernels"),  # the interpreter
    ("%full_lto", "%python %root/tests/python/full_lto.py"),  # CLANG PROCESSOR IMAGE INPUT...: the stock link
    ("%inject", "env LD_PRELOAD=%build/tests/lib/inject-fault.so"),
    ("%capped", f"timeout 20 {memory_cap}"),
    ("%clang23", clang),
    ("%cc_ordinary", f"{amdgcn} -c"),  # clang 23 for gfx90a
    ("%cc", f"{amdgcn} -mllvm -amdgpu-enable-object-linking -c"),  # the same, with records
    ("%python", sys.executable),
    ("%inputs", inputs),
    ("%build", build),
    ("%root", root),
]
