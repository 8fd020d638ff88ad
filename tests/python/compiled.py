"""Prints the pieces that a link has compiled, from its time trace: one a line, with the reason.

usage: compiled.py TRACE [KIND]     With a KIND, such as kernel, it prints their sorted names on one line.
"""

import json
import re
import sys
from pathlib import Path


def compiled_pieces(trace):
    events = json.loads(Path(trace).read_text())["traceEvents"]
    return [event["name"] for event in events if event.get("tid") and re.search(r" \(.*\)$", event["name"])]


def compiled_names(trace, kind):
    found = (re.search(rf": {kind} '(.*)' \(", piece) for piece in compiled_pieces(trace))
    return sorted(match[1] for match in found if match)


if __name__ == "__main__":
    if len(sys.argv) == 2:
        print(*compiled_pieces(sys.argv[1]), sep="\n")
    else:
        print("compiled", *compiled_names(*sys.argv[1:]))
