"""usage: lower.py IMAGE KERNEL FIELD OUTPUT

Copies an image, with one step less in a field of the kernel's descriptor, or without a hidden argument."""

import struct
import sys
from pathlib import Path

import msgpack
from code_object import CodeObject

# The offset of a word in the descriptor, and what to take from it.
FIELDS = {
    "lds": (0, 4),
    "stack": (4, 16),
    "accum_offset": (44, 1),
    "vgprs": (48, 1),
    "sgprs": (48, 1 << 6),
    "workgroup_id_y": (52, 1 << 8),
    "workitem_id_y": (52, 1 << 11),
}

path, kernel, field, output = sys.argv[1:]
image = CodeObject(path)
data = bytearray(image.bytes)
if field in FIELDS:
    offset, step = FIELDS[field]
    place = data.index(image.read(image.address(f"{kernel}.kd"), "64s")) + offset
    struct.pack_into("<I", data, place, struct.unpack_from("<I", data, place)[0] - step)
else:
    metadata = image.metadata()
    before = msgpack.packb(metadata)
    (arguments,) = (entry[".args"] for entry in metadata["amdhsa.kernels"] if entry[".name"] == kernel)
    arguments.remove(next(argument for argument in arguments if argument[".value_kind"] == field))
    assert before in data
    data = data.replace(before, msgpack.packb(metadata).ljust(len(before), b"\0"))
Path(output).write_bytes(data)
