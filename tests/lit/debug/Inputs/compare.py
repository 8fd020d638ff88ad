"""Compares the debug information of two images of one program.

usage: compare.py OURS THEIRS LEAST     LEAST functions must have the same code, and so the same DWARF.
"""

import sys

from dwarf_facts import Image
from toolchain import run


def is_within(theirs, ours):
    """We may say more of an entry, as under -gline-tables-only, but nothing else."""
    (their_entry, their_inside), (our_entry, our_inside) = theirs, ours
    return set(their_entry) <= set(our_entry) and all(any(is_within(t, o) for o in our_inside) for t in their_inside)


def compare_code(ours, theirs):
    our_functions = ours.functions()
    alike = 0
    for key, (their, *_) in theirs.functions().items():
        for our in our_functions.get(key, []):
            assert our["rows"] == their["rows"], (key[0], our["rows"], their["rows"])
            pair = [(function["entry"], function["inside"]) for function in (their, our)]
            assert is_within(*pair), (key[0], *pair)
        alike += key in our_functions
    return alike


def compare(our_path, their_path, least):
    run("llvm-dwarfdump", "--verify", our_path)
    assert "__objlink" not in run("llvm-strings", our_path).stdout
    ours, theirs = Image(our_path), Image(their_path)
    lost = theirs.declarations() - ours.declarations()
    assert not lost, lost
    lost = theirs.placed_variables().keys() - ours.placed_variables().keys()
    assert not lost, lost
    assert theirs.files <= ours.files, theirs.files - ours.files
    alike = compare_code(ours, theirs)
    print(f"{alike} functions have the same code as in {their_path}")
    assert alike >= int(least)
    return ours


if __name__ == "__main__":
    compare(*sys.argv[1:])
