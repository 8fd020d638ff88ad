"""usage: full_lto.py CLANG PROCESSOR IMAGE BITCODE...

Links as the stock toolchain does, with the LLVM of that clang: by its ld.lld, or where it has none, by its libLTO."""

import ctypes
import os
import sys
from pathlib import Path

# From llvm-c/lto.h.
DEFINITION_MASK, UNDEFINED, WEAK_UNDEFINED = 0x700, 0x400, 0x500
SCOPE_MASK, DEFAULT_SCOPE, PROTECTED_SCOPE = 0x3800, 0x1800, 0x2000
POSITION_INDEPENDENT = 1


def exported_names(lto, module):
    for index in range(lto.lto_module_get_num_symbols(module)):
        flags = lto.lto_module_get_symbol_attribute(module, index)
        is_defined = flags & DEFINITION_MASK not in (UNDEFINED, WEAK_UNDEFINED)
        if is_defined and flags & SCOPE_MASK in (DEFAULT_SCOPE, PROTECTED_SCOPE):
            yield lto.lto_module_get_symbol_name(module, index)


def compile_with_library(library, processor, modules):
    lto = ctypes.CDLL(str(library))
    lto.lto_codegen_create.restype = lto.lto_module_create.restype = ctypes.c_void_p
    lto.lto_codegen_compile.restype = ctypes.c_void_p
    lto.lto_module_get_symbol_name.restype = lto.lto_get_error_message.restype = ctypes.c_char_p
    generator = ctypes.c_void_p(lto.lto_codegen_create())
    for path in modules:
        module = ctypes.c_void_p(lto.lto_module_create(os.fsencode(path)))
        if not module:
            sys.exit(lto.lto_get_error_message().decode())
        for name in exported_names(lto, module):
            lto.lto_codegen_add_must_preserve_symbol(generator, name)
        if lto.lto_codegen_add_module(generator, module) & 0xFF:
            sys.exit(lto.lto_get_error_message().decode())
    lto.lto_codegen_set_cpu(generator, processor.encode())
    lto.lto_codegen_set_pic_model(generator, POSITION_INDEPENDENT)
    size = ctypes.c_size_t()
    code = lto.lto_codegen_compile(generator, ctypes.byref(size))
    if not code:
        sys.exit(lto.lto_get_error_message().decode())
    return ctypes.string_at(code, size.value)


def main(clang, processor, image, *inputs):
    folder = Path(clang).resolve().parent
    linker = folder / "ld.lld"
    if not linker.exists():
        code = compile_with_library(min(folder.parent.glob("lib/libLTO.so*")), processor, inputs)
        linker, inputs = Path(os.environ["LLVM_BIN"], "ld.lld"), [f"{image}.o"]
        Path(inputs[0]).write_bytes(code)
    os.execv(linker, [linker, "-shared", "--no-undefined", f"-plugin-opt=mcpu={processor}", *inputs, "-o", image])


if __name__ == "__main__":
    main(*sys.argv[1:])
