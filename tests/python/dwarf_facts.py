"""What an image's DWARF says, as LLVM's tools read it, in a form that no layout changes."""

import bisect
import re
from collections import Counter, defaultdict

from toolchain import run

CLASSES = ("structure_type", "class_type", "union_type", "enumeration_type")
REFERENCES = ("type", "import", "specification", "abstract_origin", "containing_type")

# These follow from the order of entries, or from which of them a compiler repeats.
LAYOUT = ("specification", "abstract_origin", "inline", "object_pointer", "declaration", "stmt_list")


class Entry:
    def __init__(self, tag, parent):
        self.tag, self.parent, self.attributes, self.children = tag, parent, {}, []
        self.origin = None

    def merged(self):
        """Its attributes, with those of what it is an instance or the definition of."""
        return {**(self.origin.merged() if self.origin else {}), **self.attributes}

    def root(self):
        return self.origin.root() if self.origin else self

    def path(self):
        entry = self.root()
        if entry.tag == "compile_unit":
            return ""
        if entry.tag in CLASSES and entry.parent.tag in ("subprogram", "lexical_block"):
            return f"::local {entry.attributes.get('name')}"  # LLVM may leave that function without a name
        own = self.merged()
        name = "" if entry.tag == "lexical_block" else "::" + own.get("linkage_name", own.get("name", entry.tag))
        return entry.parent.path() + name.replace('"', "")

    def descendants(self):
        for child in self.children:
            yield child
            yield from child.descendants()


def read_entries(image):
    entries, path = {}, []
    text = run("llvm-dwarfdump", "--debug-info", image).stdout
    for offset, indent, tag, body in re.findall(r"^0x(\w+): ( *)DW_TAG_(\w+)\n((?:.+\n)*)", text, re.MULTILINE):
        del path[len(indent) // 2 :]
        entry = entries[int(offset, 16)] = Entry(tag, path[-1] if path else None)
        entry.attributes = dict(re.findall(r"DW_AT_(\w+)\t\((.*?)\)\n(?= *DW_AT_|\Z)", body, re.DOTALL))
        if path:
            path[-1].children.append(entry)
        path.append(entry)
    for entry in entries.values():
        for name in ("specification", "abstract_origin"):
            if name in entry.attributes:
                entry.origin = entries[int(entry.attributes[name].split()[0], 16)]
    return list(entries.values())


def plain_name(symbol):
    return re.sub(r"(\.lto\.\d+|\.\d+)+$", "", symbol)


class Image:
    def __init__(self, image):
        self.entries = read_entries(image)
        listing = re.findall(r"^(\w+) \w (\S+)$", run("llvm-nm", "-n", image).stdout, re.MULTILINE)
        self.symbols = {int(address, 16): plain_name(name) for address, name in listing}
        self.rows = self.read_rows(image)
        code = re.findall(r"^\t(\w+).*// (\w+):", run("llvm-objdump", "-d", image).stdout, re.MULTILINE)
        self.code = [(int(address, 16), mnemonic) for mnemonic, address in code]

    def read_rows(self, image):
        rows, self.files, last = [], set(), None
        for table in run("llvm-dwarfdump", "--debug-line", image).stdout.split("debug_line[")[1:]:
            folders = dict(re.findall(r'include_directories\[ *(\d+)\] = "(.*)"', table))
            files = {}
            pattern = r'file_names\[ *(\d+)\]:\n *name: "(.*)"\n *dir_index: (\d+)\n(?: *md5_checksum: (\w+))?'
            for number, name, folder, checksum in re.findall(pattern, table):
                files[number] = name if folder == "0" else f"{folders[folder]}/{name}"
                self.files.add((files[number], checksum))
            for row in re.findall(r"^0x(\w{16}) +(\d+) +(\d+) +(\d+) +\d+ +(\d+) +\d+ (.*)$", table, re.MULTILINE):
                address, line, column, file, discriminator, flags = row
                place = (files[file], int(line), int(column)) if line != "0" else None
                if place and last and place[0] != last[0] and place[1] == last[1]:
                    flags = flags.replace("is_stmt", "")  # LLVM takes equal numbers in two files for one line
                last = None if "end_sequence" in flags else place or last
                if "end_sequence" not in flags:
                    rows.append((int(address, 16), place, discriminator, flags.strip()))
        return sorted(rows, key=lambda row: row[0])

    def value(self, name, text, start):
        """Addresses become offsets from `start`, and references become names."""
        if name in REFERENCES:
            return text.partition(" ")[2]
        if name == "call_origin":
            return ""
        text = re.sub(r"^(indexed \(\w+\) \w+list = )?0x\w{8}:?\s+(?=\[)", "", text)
        text = re.sub(r"DW_OP_addrx? \w+", "DW_OP_addr", text)
        text = re.sub(r"(DW_OP_convert) \(\w+\)", r"\1", text)
        if name in ("low_pc", "high_pc", "ranges", "location", "call_return_pc", "call_pc"):
            text = re.sub(r"(?<!constu )0x\w{16}", lambda address: str(int(address[0], 16) - start), text)
        return " ".join(text.split())

    def describe(self, entry, start=0, without=()):
        attributes = entry.merged()
        return entry.tag, *sorted(
            (name, self.value(name, text, start))
            for name, text in attributes.items()
            if name not in LAYOUT and name not in without
        )

    def defined_types(self):
        return [e for e in self.entries if e.tag in CLASSES and "declaration" not in e.attributes]

    def declarations(self):
        """Types with their members, and what is declared outside code."""
        facts = set()
        for entry in self.entries:
            is_member = entry.parent and entry.parent.tag in CLASSES
            is_outside = entry.parent and entry.parent.tag in ("compile_unit", "namespace")
            if "declaration" in entry.attributes and entry.tag in CLASSES:
                continue
            if entry.tag in (*CLASSES, "typedef") or is_member or (is_outside and entry.tag.startswith("imported")):
                facts.add((entry.path(), self.describe(entry)))
            elif is_outside and entry.tag == "variable" and "name" in entry.merged():
                facts.add((entry.path(), self.describe(entry, without=["location"])))
        return facts

    def type_counts(self):
        return Counter(entry.path() for entry in self.defined_types() if "name" in entry.attributes)

    def placed_variables(self):
        """By the name and the line of each variable with an address: its path, and the symbol there."""
        found = {}
        for entry in self.entries:
            address = re.match(r"DW_OP_addr(x?) (\w+)", entry.attributes.get("location", ""))
            if entry.tag == "variable" and address and "name" in entry.merged():
                key = tuple(entry.merged().get(name) for name in ("name", "decl_file", "decl_line"))
                found[key] = entry.path(), None if address[1] else self.symbols.get(int(address[2], 16))
        return found

    def inside(self, entry, start):
        """A static variable and a type may be in either body of a function, and are compared elsewhere."""
        facts = []
        for child in entry.children:
            is_code = child.tag in ("lexical_block", "inlined_subroutine") or "call_site" in child.tag
            is_local = child.tag in ("variable", "formal_parameter", "label")
            has_place = {"location", "const_value", "low_pc"} & child.attributes.keys()
            if is_code or (is_local and has_place and "DW_OP_addr" not in child.attributes.get("location", "")):
                facts.append((self.describe(child, start), self.inside(child, start)))
        return sorted(facts)

    def functions(self):
        """By a function's path and its instructions: all that is said of its code."""
        found = defaultdict(list)
        for entry in self.entries:
            if entry.tag != "subprogram" or not int(entry.attributes.get("low_pc", "0"), 16):
                continue
            start, end = (int(entry.attributes[name], 16) for name in ("low_pc", "high_pc"))
            code = self.code[bisect.bisect_left(self.code, (start,)) : bisect.bisect_left(self.code, (end,))]
            found[entry.path(), tuple(mnemonic for _, mnemonic in code)].append(
                {
                    "entry": self.describe(entry, start),
                    "inside": self.inside(entry, start),
                    "rows": [(address - start, *rest) for address, *rest in self.rows if start <= address < end],
                }
            )
        return found
