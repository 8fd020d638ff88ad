"""A seeded program: its units, its kernels, how they are launched, and one edit.

A result never depends on the order of the work-items. Each touches only its own slot of an array, but between
barriers, and for atomics whose order does not matter. All arithmetic is unsigned, and each side effect has a
statement of its own."""

import random
import re
from dataclasses import dataclass, field

LANGUAGES = ("c", "cpp", "hip")
MOST_ITEMS, MOST_GROUPS = 128, 4  # so that an array can have a slot for each work-item
MOST_COST = 14  # of the callees of one function, in calls that a work-item makes

TARGETS = [("gfx90a", [])] * 3 + [("gfx942", [])] * 2 + [("gfx1100", [])] * 3 + [("gfx1100", ["-mwavefrontsize64"])]

OPERATIONS = [
    *["({a} + {b})", "({a} - {b})", "({a} ^ {b})", "({a} * {b} + {k})", "({a} * {k} ^ {b})"] * 3,
    "(({a} | {k}) ^ ({b} & {k}))",
    "({a} << {n} ^ {b} >> {n})",
    "(({a} >> ({b} & 31)) + x)",
    "((u32)((int){a} >> {n}) + {b})",
    "({a} < {b} ? x : y + {k})",
    "((int){a} > (int){b} ? y : x ^ {k})",
    "((u32)(u8){a} * (u32)(u16){b})",
    "((u32)(signed char){a} + (u32)(short){b})",
    "((u32)(u16)({a} + {b}) + y)",
    "((u32)((u64){a} * {b} >> {n}))",
    "({a} % {n}u + {b})",
    "({a} / ({b} >> {n} | 1))",
    "((u32)__builtin_popcount({a}) + {b})",
    "((u32)__builtin_clz({a} | 1) ^ {b})",
    "(__builtin_bswap32({a}) + {b})",
]


@dataclass(eq=False)
class Unit:
    name: str
    language: str
    flags: list
    parts: list = field(default_factory=list)
    needs_lto: bool = False  # LLVM compiles it wrongly on its own

    @property
    def file(self):
        return f"{self.name}.{self.language}"

    def add(self, text):
        self.parts.append(text)


@dataclass(eq=False)
class Entry:
    """A function `u32 name(u32 x, u32 y)` that any unit may call."""

    name: str
    cost: int
    has_barrier: bool
    is_called: bool = False


@dataclass
class Change:
    kind: str
    before: str
    after: str


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.processor, self.target_flags = self.pick(TARGETS)
        self.link_flags = self.pick([[]] * 9 + [[f"-plugin-opt=O{level}"] for level in (0, 1, 3)])
        self.is_flat = self.chance(0.75)  # its workgroups and grids have one dimension
        self.units = self.make_units()
        self.entries, self.changes, self.kinds = [], [], []
        self.settings, self.launches, self.printed = [], [], []
        self.names = self.cost = self.dynamic_rows = 0
        self.edited_unit, self.edit = None, set()

    def make_units(self):
        languages = self.pick([["c"], ["cpp"], ["hip"], ["c", "cpp"], LANGUAGES, LANGUAGES])
        levels = self.pick([["-O2"], ["-O3"], ["-O0"], *[["-O0", "-O1", "-O2", "-O2", "-O3", "-Os"]] * 3])
        debug = self.pick([[[]], [[]], [[]], [["-g"]], [[], ["-g"], ["-gline-tables-only"]]])
        return [
            Unit(f"unit{number}", self.pick(languages), [self.pick(levels), *self.pick(debug)])
            for number in range(self.pick([2, 3, 3, 4]))
        ]

    def pick(self, choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def number(self):
        return f"{self.random.getrandbits(self.pick([4, 12, 32, 32])) | 1}u"

    def numbers(self, count):
        return ", ".join(self.number() for _ in range(count))

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def unit(self, languages=LANGUAGES, besides=None):
        """Another unit than `besides`, where there is one."""
        fitting = [unit for unit in self.units if unit.language in languages]
        return self.pick([unit for unit in fitting if unit is not besides] or fitting)

    def editable(self, kind, before, after):
        """Stands in the text for `before`, and for `after` if the edit chooses it."""
        self.changes.append(Change(kind, before, after))
        return f"@{len(self.changes) - 1}@"

    def expression(self, depth=2):
        """Of x and y."""
        if depth == 0:
            return self.pick(["x", "y"])
        a, b = self.expression(depth - 1), self.expression(self.random.randrange(depth))
        b = "y" if a == b == "x" else "x" if a == b == "y" else b
        return self.pick(OPERATIONS).format(a=a, b=b, k=self.number(), n=self.random.randint(1, 31))

    def callee(self, with_barrier=False):
        """An earlier entry, if one is cheap enough. Those without a caller come first."""
        fitting = [
            entry
            for entry in self.entries
            if self.cost + entry.cost <= MOST_COST and (with_barrier or not entry.has_barrier)
        ]
        if not fitting:
            return None
        uncalled = [entry for entry in fitting if not entry.is_called]
        entry = self.pick(uncalled if uncalled and self.chance(0.5) else fitting)
        self.cost += entry.cost
        return entry

    def call(self):
        """A statement that changes x, mostly through an earlier entry."""
        entry = self.callee()
        if not entry:
            return f"x += {self.expression(1)};"
        statement = f"x += {entry.name}(y, x);"
        if self.chance(0.2):
            return self.editable("new call", "", statement)
        entry.is_called = True
        return f"if (y & {1 << self.random.randrange(8)}) {statement}" if self.chance(0.3) else statement

    def result(self):
        return f"return x + {self.expression()} + {self.editable('constant', self.number(), self.number())};"

    def attribute(self):
        return self.pick(["", "", "", "", "NOINLINE ", "NOINLINE ", "NOINLINE ", "OPTNONE "])

    def function(self, name, body="", prefix="C_NAME "):
        """The text of a function of x and y."""
        return f"{prefix}DEVICE {self.attribute()}u32 {name}(u32 x, u32 y) {{\n    {body}\n    {self.result()}\n}}"

    def add_entry(self, unit, stem, body, has_barrier=False):
        name = self.name(stem)
        unit.add(self.function(name, body))
        self.publish(name, has_barrier)

    def publish(self, name, has_barrier=False):
        self.entries.append(Entry(name, self.cost + 1, has_barrier))
        self.cost = 0

    def choose_edit(self):
        """Some changes of one unit, the first of which is of a kind chosen evenly."""
        places = {int(n): unit for unit in self.units for n in re.findall(r"@(\d+)@", "".join(unit.parts))}
        kind = self.pick(sorted({self.changes[n].kind for n in places}))
        first = self.pick([n for n in places if self.changes[n].kind == kind])
        self.edited_unit = places[first]
        self.edit = {first} | {n for n in places if places[n] is self.edited_unit and self.chance(0.1)}

    def header(self):
        item, group = ("ITEM_X", "GROUP_X") if self.is_flat else ("(ITEM_X + 8 * ITEM_Y)", "(GROUP_X + 2 * GROUP_Y)")
        return "".join(
            [
                f'#include "portable.h"\n#define ITEM {item}\n#define SLOT (ITEM + {MOST_ITEMS} * {group})\n',
                "typedef u32 (*step)(u32, u32);\n",
                *(f"C_NAME DEVICE u32 {entry.name}(u32, u32);\n" for entry in self.entries),
            ]
        )

    def text(self, unit, edited=False):
        def version(match):
            change = self.changes[int(match[1])]
            return change.after if edited and int(match[1]) in self.edit else change.before

        return re.sub(r"@(\d+)@", version, "\n".join(['#include "program.h"', *unit.parts, ""]))

    def steps(self):
        """For run-kernels and run-on-host."""
        return [*self.settings, *self.launches, *(f"--print={name}" for name in self.printed)]
