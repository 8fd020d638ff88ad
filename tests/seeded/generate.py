"""Puts a program together from features and kernels."""

from features import FEATURES, SLOTS, demand, lds_array
from program import MOST_ITEMS, Program


def add_feature(p, release):
    languages = {unit.language for unit in p.units}
    fitting = [feature for feature in FEATURES if feature.since <= release and languages & set(feature.languages)]
    (chosen,) = p.random.choices(fitting, [feature.weight for feature in fitting])
    home = p.unit(chosen.languages)
    chosen.add(p, home, p.unit(chosen.languages, besides=home))
    p.kinds.append(chosen.add.__name__)


def kernel_body(p, entries):
    statements = [f"x += {entry.name}(x, y); y ^= x >> 7;" for entry in entries]
    if p.chance(0.3):
        kind, array = lds_array(p, "own")
        statements = [f"static LDS {kind} {array}; own[ITEM] = y; BARRIER();", *statements, "x += own[ITEM / 2];"]
    if p.chance(0.2):
        statements.append(demand(p))
    start = f"u32 x = ITEM * {p.number()} + given, y = (SLOT + 1) * 2654435761u >> 5;"
    end = f"out[SLOT] += x + {p.expression(1)} + {p.editable('kernel', p.number(), p.number())};"
    return "\n    ".join([start, *statements, end])


def add_launch(p, name, is_small):
    if p.is_flat:
        grid, workgroup = p.pick(["1", "1", "2", "3"]), p.pick(["1", "7", "40", "70", "70", "128"])
    else:
        grid, workgroup = p.pick(["1,2", "2,1", "2,2"]), p.pick(["8,1", "8,3", "8,9"])
    if is_small:
        grid = "1"
    p.launches += [f"--grid={grid}", f"--workgroup={workgroup}", f"--arguments={p.random.getrandbits(31)}", name]


def add_kernels(p, entries, copies, is_small):
    """Copies differ in nothing but their names."""
    body, limit = kernel_body(p, entries), p.pick(["", "", "AT_MOST(128) ", "AT_MOST(256) "])
    unit = p.unit()
    for _ in range(copies):
        name = p.name("kernel")
        unit.add(f"KERNEL {limit}{name}(u32 *out, u32 given) {{\n    {body}\n}}")
        add_launch(p, name, is_small)
        unit = p.pick([unit, p.unit()])


def generate(seed, release):
    """For a clang of that release."""
    p = Program(seed)
    has_many_kernels = p.chance(0.2)
    for unit in p.units:
        unit.add(p.editable("moved lines", "", "\n\n/* A comment. */"))
    for _ in range(p.random.randint(2, 3) if has_many_kernels else p.random.randint(3, 6)):
        add_feature(p, release)
    if has_many_kernels:
        p.kinds.append("many_kernels")
        for _ in range(p.random.randint(4, 7)):
            add_kernels(p, p.random.sample(p.entries, p.pick([0, 0, 1])), p.pick([1, 2, 3]), True)
    uncalled = [entry for entry in p.entries if not entry.is_called]
    count = 1 if has_many_kernels else p.pick([2, 2, 3])
    for number in range(count):
        add_kernels(p, list(dict.fromkeys([*uncalled[number::count], p.pick(p.entries)])), 1, False)
    p.settings += [f"--ints=1:{SLOTS}", f"--dynamic-lds={4 * MOST_ITEMS * p.dynamic_rows}"]
    p.choose_edit()
    return p
