"""usage: full_lto.py CLANG PROCESSOR IMAGE BITCODE_OR_ARCHIVE...

Links as the stock toolchain does, with the LLVM of that clang: by its ld.lld, or where it has none, by its libLTO."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

# From llvm-c/lto.h.
PERMISSION_MASK, CODE = 0xE0, 0xA0
DEFINITION_MASK, STRONG, WEAK, UNDEFINED, WEAK_UNDEFINED = 0x700, 0x100, 0x300, 0x400, 0x500
SCOPE_MASK, DEFAULT_SCOPE, PROTECTED_SCOPE = 0x3800, 0x1800, 0x2000
ALIAS = 0x8000
POSITION_INDEPENDENT = 1


def symbols_of(lto, module):
    return {
        lto.lto_module_get_symbol_name(module, index): lto.lto_module_get_symbol_attribute(module, index)
        for index in range(lto.lto_module_get_num_symbols(module))
    }


def is_exported(flags):
    is_defined = flags & DEFINITION_MASK not in (UNDEFINED, WEAK_UNDEFINED)
    return is_defined and flags & SCOPE_MASK in (DEFAULT_SCOPE, PROTECTED_SCOPE)


def losers_last(modules):
    """ld.lld leaves an alias with a weak variable that loses. libLTO does so only if it has the winner by then."""
    strong = {name for _, symbols in modules for name, flags in symbols.items() if flags & DEFINITION_MASK == STRONG}

    def may_alias_a_loser(symbols):
        return any(flags & ALIAS for flags in symbols.values()) and any(
            name in strong and flags & DEFINITION_MASK == WEAK and flags & PERMISSION_MASK != CODE
            for name, flags in symbols.items()
        )

    return sorted(modules, key=lambda module: may_alias_a_loser(module[1]))


def unpack_archives(inputs, image):
    """libLTO reads no archive, so it gets all members."""
    for number, path in enumerate(inputs):
        if not path.endswith(".a"):
            yield path
            continue
        folder = Path(f"{image}.{number}.members")
        folder.mkdir(exist_ok=True)
        subprocess.run([Path(os.environ["LLVM_BIN"], "llvm-ar"), "x", f"--output={folder}", path], check=True)
        yield from sorted(folder.iterdir())


def compile_with_library(library, processor, paths):
    lto = ctypes.CDLL(str(library))
    lto.lto_codegen_create.restype = lto.lto_module_create.restype = ctypes.c_void_p
    lto.lto_codegen_compile.restype = ctypes.c_void_p
    lto.lto_module_get_symbol_name.restype = lto.lto_get_error_message.restype = ctypes.c_char_p
    generator = ctypes.c_void_p(lto.lto_codegen_create())
    modules = [ctypes.c_void_p(lto.lto_module_create(os.fsencode(path))) for path in paths]
    if not all(modules):
        sys.exit(lto.lto_get_error_message().decode())
    for module, symbols in losers_last([(module, symbols_of(lto, module)) for module in modules]):
        for name, flags in symbols.items():
            if is_exported(flags):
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
        library = min(folder.parent.glob("lib/libLTO.so*"))
        code = compile_with_library(library, processor, unpack_archives(inputs, image))
        linker, inputs = Path(os.environ["LLVM_BIN"], "ld.lld"), [f"{image}.o"]
        Path(inputs[0]).write_bytes(code)
    os.execv(linker, [linker, "-shared", "--no-undefined", f"-plugin-opt=mcpu={processor}", *inputs, "-o", image])


if __name__ == "__main__":
    main(*sys.argv[1:])
