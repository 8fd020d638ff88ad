"""Makes and inspects offload containers, without the code under test.

usage: offload.py pack VERSION OUTPUT KIND:TRIPLE:ARCH=FILE...   OffloadBinary files; 3+zlib and 3+zstd too
       offload.py kernels BUNDLE                                 the kernels of each image, on one line
       offload.py comgr BUNDLE ARCH OUTPUT                       the image that AMD's comgr finds
       offload.py comgr-unbundle BUNDLE ARCH OUTPUT              the same, for a compressed bundle
       offload.py interrupt SIGNAL MARKER COMMAND...             signals COMMAND once MARKER exists
       offload.py recipe PAGE HEADING...                         the commands of those recipes
"""

import ctypes
import os
import re
import signal
import struct
import subprocess
import sys
import time
import zlib
from pathlib import Path

from code_object import CodeObject

KINDS = {"none": 0, "openmp": 1, "cuda": 2, "early-hip": 3, "hip": 4, "sycl": 8}


def compress(method, data):
    if method == "zlib":
        return zlib.compress(data)
    library = ctypes.CDLL("libzstd.so.1")
    stream = ctypes.create_string_buffer(len(data) + 1000)
    size = library.ZSTD_compress(stream, ctypes.c_size_t(len(stream)), data, ctypes.c_size_t(len(data)), 3)
    return stream.raw[:size]


def container(version, method, images):
    header_size = 32 if version < 3 else 40
    pair_size = 16 if version == 1 else 24
    pairs_at = header_size + 40 * len(images)
    data_at = pairs_at + 2 * pair_size * len(images)
    entries, pairs, data = b"", b"", b""
    for kind, triple, arch, content in images:
        strings_at = pairs_at + len(pairs)
        for key, value in ((b"triple", triple.encode()), (b"arch", arch.encode())):
            at = data_at + len(data)
            pairs += struct.pack("<QQQ", at, at + len(key) + 1, len(value))[:pair_size]
            data += key + b"\0" + value + b"\0"
        data += bytes(-len(data) % 8)
        entries += struct.pack("<HHI4Q", 1, KINDS[kind], 0, strings_at, 2, data_at + len(data), len(content))
        data += content + bytes(-len(content) % 8)
    extent = 40 if version == 1 else len(images)
    body = entries + pairs + data
    stored = compress(method, body) if method else body
    header = b"\x10\xff\x10\xad" + struct.pack("<I3Q", version, header_size + len(stored), header_size, extent)
    inflated_size = struct.pack("<Q", header_size + len(body) if method else 0)
    return (header + inflated_size)[:header_size] + stored + bytes(-len(stored) % 8)


def pack(version, output, *specs):
    images = []
    for spec in specs:
        target, path = spec.split("=")
        kind, triple, arch = target.split(":", 2)
        images.append((kind, triple, arch, Path(path).read_bytes()))
    version, _, method = version.partition("+")
    groups = [[image] for image in images] if version == "1" else [images]
    Path(output).write_bytes(b"".join(container(int(version), method, group) for group in groups))


def kernels(bundle):
    listing = subprocess.check_output(["clang-offload-bundler", "-list", "-type=o", f"-input={bundle}"], text=True)
    images = []
    for name in sorted(name for name in listing.split() if not name.startswith("host")):
        options = [f"-input={bundle}", f"-targets={name}", "-output=image"]
        subprocess.run(["clang-offload-bundler", "-unbundle", "-type=o", *options], check=True)
        names = sorted(s.name[:-3] for s in CodeObject("image").symbols if s.name.endswith(".kd"))
        images.append(f"{name.split('--')[1]}: {' '.join(names)}")
    print("; ".join(images))


class Comgr:
    EXECUTABLE, FATBIN, OBJECT_BUNDLE, UNBUNDLE = 0x8, 0x10, 0x14, 0x12

    def __init__(self):
        self.library = ctypes.CDLL(os.environ["COMGR"])

    def call(self, name, *arguments):
        status = getattr(self.library, "amd_comgr_" + name)(*arguments)
        assert status == 0, f"amd_comgr_{name} gave {status}"

    def create(self, name, *arguments):
        handle = ctypes.c_uint64()
        self.call(name, *arguments, ctypes.byref(handle))
        return handle

    def data(self, kind, content):
        handle = self.create("create_data", kind)
        self.call("set_data", handle, ctypes.c_size_t(len(content)), content)
        self.call("set_data_name", handle, b"bundle")
        return handle


class Query(ctypes.Structure):
    _fields_ = [("isa", ctypes.c_char_p), ("size", ctypes.c_size_t), ("offset", ctypes.c_uint64)]


def comgr(bundle, arch, output):
    library, content = Comgr(), Path(bundle).read_bytes()
    query = Query(f"amdgcn-amd-amdhsa--{arch}".encode())
    library.call("lookup_code_object", library.data(Comgr.FATBIN, content), ctypes.byref(query), ctypes.c_size_t(1))
    assert query.size, f"comgr finds no image for {arch}"
    Path(output).write_bytes(content[query.offset : query.offset + query.size])


def comgr_unbundle(bundle, arch, output):
    library = Comgr()
    inputs, results = library.create("create_data_set"), library.create("create_data_set")
    library.call("data_set_add", inputs, library.data(Comgr.OBJECT_BUNDLE, Path(bundle).read_bytes()))
    action = library.create("create_action_info")
    ids = (ctypes.c_char_p * 1)(f"hip-amdgcn-amd-amdhsa--{arch}".encode())
    library.call("action_info_set_bundle_entry_ids", action, ids, ctypes.c_size_t(1))
    library.call("do_action", Comgr.UNBUNDLE, action, inputs, results)
    image = library.create("action_data_get_data", results, Comgr.EXECUTABLE, ctypes.c_size_t(0))
    size = ctypes.c_size_t()
    library.call("get_data", image, ctypes.byref(size), None)
    content = ctypes.create_string_buffer(size.value)
    library.call("get_data", image, ctypes.byref(size), content)
    Path(output).write_bytes(content.raw)


def recipe(page, *headings):
    sections = dict(re.findall(r"^## ([^\n]*)\n(.*?)(?=^## |\Z)", Path(page).read_text(), re.M | re.S))
    for heading in ("Before you start", *headings):
        print(*re.findall(r"^```sh\n(.*?)^```", sections[heading], re.M | re.S))


def interrupt(name, marker, *command):
    process = subprocess.Popen(command)
    while not os.path.exists(marker):
        assert process.poll() is None, "the command ended early"
        time.sleep(0.01)
    process.send_signal(signal.Signals[name])
    assert process.wait(60) == -signal.Signals[name], f"the command ended with {process.returncode}"


if __name__ == "__main__":
    globals()[sys.argv[1].replace("-", "_")](*sys.argv[2:])
