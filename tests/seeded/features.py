"""Each feature adds some definitions to the units of a program, and one entry that uses them."""

from collections.abc import Callable
from dataclasses import dataclass

from program import LANGUAGES, MOST_GROUPS, MOST_ITEMS

SLOTS = MOST_ITEMS * MOST_GROUPS
WITHOUT_HIP, WITH_CLASSES = ("c", "cpp"), ("cpp", "hip")
FEATURES = []


@dataclass
class Feature:
    add: Callable
    weight: int
    languages: tuple
    since: int


def feature(weight, languages=LANGUAGES, since=0):
    """The function gets the program, and two units in those languages, which differ if they can.
    `since` is a release of clang that is known not to crash on it."""

    def register(function):
        FEATURES.append(Feature(function, weight, languages, since))
        return function

    return register


def variable(declaration):
    """A definition that has its name in C, from any language."""
    return f"#ifdef __cplusplus\nextern \"C\" {{\n#endif\n{declaration};\n#ifdef __cplusplus\n}}\n#endif"


def demand(p):
    """Statements that need more of something than a kernel that overlooks them has."""
    registers = [
        f"OVERWRITE(v_mov_b32, v{p.random.randint(33, 60)});",
        f"OVERWRITE(s_mov_b32, s{p.random.randint(50, 90)});",
    ]
    if p.processor != "gfx1100":
        registers.append(f"OVERWRITE(v_accvgpr_write_b32, a{p.random.randint(0, 30)});")
    size = p.pick([8, 40, 150])
    frame = f"{{ volatile u32 pad[{size}]; pad[{size - 1}] = y; pad[x % {size}] = x; x += pad[{size - 1}]; }}"
    inputs = ["ITEM_Y", "GROUP_Y", "GROUP_X", "GROUP_SIZE_X", "GROUPS_X", "GRID_SIZE_X"]
    inputs += ["FROM_HOSTCALL_BUFFER", "FROM_HEAP"] * 2
    text = p.pick([p.pick(registers), frame, f"x += {p.pick(inputs)};", ""])
    return p.editable("greater need", "", text) if text and p.chance(0.2) else text


def work(p):
    return f"{demand(p)} {p.call()}"


@feature(3)
def arithmetic(p, home, _):
    loop = f"for (u32 i = y % 3; i < 4; i++) x ^= {p.expression(1)} + i;"
    cases = " ".join(f"case {n}: y += {p.expression(1)}; break;" for n in range(3))
    p.add_entry(home, "plain", f"{p.pick([loop, f'switch (x % 5) {{ {cases} }}', ''])} {work(p)}")


@feature(1)
def large_function(p, home, other):
    """Two functions share it, and it may be too large to copy or to inline."""
    name, rounds = p.name("large"), p.pick([10, 30, 30, 90, 90, 420])
    body = "\n    ".join(f"x = (x ^ y >> {n % 13 + 1}) * {p.number()}; y += x ^ {p.number()};" for n in range(rounds))
    home.add(p.function(name, body))
    p.cost += rounds // 60
    p.publish(name)
    for unit in (home, other):
        p.cost += rounds // 60
        p.add_entry(unit, "shares", f"x ^= {name}(x, {p.pick(['y', p.number()])});")


@feature(1)
def live_values(p, home, _):
    """Many values outlast a call."""
    count = p.pick([6, 14, 28])
    values = " ".join(f"u32 v{n} = seed + {n};" for n in range(count))
    uses = " ".join(f"x = x * 3 ^ v{n};" for n in range(count))
    p.add_entry(home, "wide", f"volatile u32 seed = y; {values} {p.call()} {uses}")


@feature(2)
def stack_array(p, home, other):
    fill, size, kind = p.name("fill"), p.pick([3, 6, 20]), p.pick(["u8", "u16", "u32", "u64"])
    head = f"void {fill}({kind} *to, u32 x, u32 y)"
    loop = f"for (u32 i = 0; i < {size}; i++) to[i] = x += {p.expression(1)};"
    other.add(f"C_NAME DEVICE {p.attribute()}{head} {{ {loop} }}")
    home.add(f"C_NAME DEVICE {head};")
    p.cost += size // 6
    use = f"own[y % {size}] += 5; x += own[x % {size}];"
    p.add_entry(home, "array", f"{kind} own[{size}]; {fill}(own, x, y); {p.call()} {use}")


@feature(1)
def structure_by_value(p, home, other):
    name, size = p.name("turn"), p.pick([1, 3, 18])
    head = f"struct {name}_data {name}(struct {name}_data data, u32 x)"
    for unit in dict.fromkeys([home, other]):
        unit.add(f"struct {name}_data {{ u8 tag; u64 wide; u32 words[{size}]; }};\nC_NAME DEVICE {head};")
    body = f"data.wide = data.wide * x + data.tag++; data.words[x % {size}] ^= x; return data;"
    other.add(f"C_NAME DEVICE {p.attribute()}{head} {{ {body} }}")
    start = f"struct {name}_data first = {{(u8)x, y, {{x}}}}, second = {name}(first, y);"
    use = f"x += first.tag + second.tag + (u32)(second.wide >> 20) + second.words[x % {size}];"
    p.add_entry(home, "by_value", f"{start} {use}")


@feature(2)
def recursion(p, home, other):
    first = p.name("descend")
    second = p.pick([first, p.name("return_to")])
    leaf = work(p)
    for name, callee, unit in dict.fromkeys([(first, second, home), (second, first, home if first == second else other)]):
        unit.add(f"C_NAME DEVICE u32 {callee}(u32, u32);")
        rest = f"else {{ volatile u32 kept = x; x = {callee}(x * 5 + 1, y - 1); x ^= kept; }}"
        unit.add(p.function(name, f"if (y == 0) {{ y = x >> 3; {leaf if name == first else ''} }} {rest}"))
    p.cost = 2 * p.cost + 3
    p.add_entry(home, "recursive", f"x = {first}(x, y % 3);")


@feature(3)
def function_table(p, home, other):
    table, names = p.name("table"), [p.name("listed") for _ in range(2)]
    for name in names:
        owner = p.unit()
        owner.add(p.function(name, work(p), "static " if owner is other else "C_NAME "))
        if owner is not other:
            other.add(f"C_NAME DEVICE u32 {name}(u32, u32);")
    qualifier = p.pick(["const ", "", "volatile "])
    head = f"DEVICE {qualifier}step {table}[3]"
    last = p.editable("table", *names)
    other.add(f"DECLARED {head};\n{head} = {{{', '.join(names)}, {last}}};")
    home.add(f"DECLARED {head};")
    index = p.pick(["y % 3", "y % 3", "GROUP_X", "2"])
    p.add_entry(home, "dispatch", f"x += {table}[{index}](x, y); x += {table}[2] == {table}[0];")


@feature(2)
def callback(p, home, other):
    """A function has one address, in whichever unit that is taken."""
    name, apply = p.name("callback"), p.name("apply")
    home.add(p.function(name, work(p)))
    head = f"u32 {apply}(step function, u32 x)"
    other.add(f"C_NAME DEVICE u32 {name}(u32, u32);")
    other.add(f"C_NAME DEVICE {p.attribute()}{head} {{ return function(x, 7) + (function == {name}); }}")
    home.add(f"C_NAME DEVICE {head};")
    own = p.name("own_callback")
    home.add(p.function(own, demand(p), "static "))
    p.add_entry(home, "calls_back", f"x += {apply}({p.pick([name, own, f'y & 4 ? {name} : {own}'])}, x);")


@feature(1)
def cast_call(p, home, other):
    """The call passes one more argument and takes no result. No function has its type."""
    name = p.name("cast")
    other.add(f"static DEVICE u32 {name}(u32 *to, u32 x) {{ u32 y = *to; {work(p)} return *to = x + y; }}")
    head = f"DEVICE u32 (*volatile {name}_pointer)(u32 *, u32)"
    other.add(f"DECLARED {head};\n{head} = {name};")
    home.add(f"DECLARED {head};")
    p.add_entry(home, "casts", f"((void (*)(u32 *, u32, u32)){name}_pointer)(&x, y, 1);")


@feature(2, WITHOUT_HIP)
def variadic(p, home, other):
    name = p.name("sum")
    reader = p.unit(WITHOUT_HIP)
    read_head = f"u32 {name}_list(u32 count, __builtin_va_list list)"
    reader.add(
        f"""C_NAME {p.attribute()}{read_head} {{
    u32 x = *__builtin_va_arg(list, u32 *);
    while (count--) {{ x = x * 7 + __builtin_va_arg(list, u32); x ^= (u32)(__builtin_va_arg(list, u64) >> 9); }}
    return x;\n}}"""
    )
    again = p.pick(["", f"if (count > 1) y = {name}(1, &x, x, (u64)x << 12) | 1;"])
    other.add(
        f"""C_NAME {read_head};
C_NAME {p.attribute()}u32 {name}(u32 count, ...) {{
    __builtin_va_list list; __builtin_va_start(list, count);
    u32 x = {name}_list(count, list), y = 3;
    __builtin_va_end(list);
    {again}
    return x * y;\n}}"""
    )
    for unit in (home, p.unit(WITHOUT_HIP, besides=home)):
        count = p.random.randint(0, 3)
        arguments = "".join(f", x + {n}, (u64)y << {n + 20}" for n in range(count))
        unit.add(f"C_NAME u32 {name}(u32, ...);")
        # Full LTO gets a call through a pointer wrong, which hides any other fault. So those are rare.
        start, callee = p.pick([("", name)] * 19 + [(f"u32 (*volatile pointer)(u32, ...) = {name};", "pointer")])
        p.cost += 3
        p.add_entry(unit, "variadic", f"{start} y += {callee}({count}, &x{arguments}); x ^= y;")


@feature(2, ["c"])
def missing_prototype(p, home, _):
    """Unless it sees the definition, LLVM takes the call for a variadic one."""
    name, owner = p.name("unseen"), p.unit(besides=home)
    owner.add(p.function(name, work(p)))
    owner.needs_lto = home.needs_lto = True
    home.add(f"u32 {name}();")
    p.add_entry(home, "trusts", f"x += {name}(y, x);")


@feature(1, WITHOUT_HIP)
def function_alias(p, home, _):
    name, alias = p.name("original"), p.name("alias")
    home.add(p.function(name, work(p), p.pick(["C_NAME ", "C_NAME WEAK "])))
    home.add(f"C_NAME {p.pick(['', 'WEAK '])}u32 {alias}(u32, u32) ALIAS({name});")
    p.publish(alias)


@feature(2, WITHOUT_HIP, since=22)
def variable_alias(p, home, _):
    """A store through one name is seen through the other."""
    name, user = p.name("cells"), p.unit(besides=home)
    home.add(variable(f"u32 {name}[{SLOTS}]") + f"\nDECLARED u32 {name}_too[{SLOTS}] ALIAS({name});")
    home.add(f"C_NAME void set_{name}(u32 x) {{ {name}[SLOT] = x; }}")
    user.add(f"DECLARED DEVICE u32 {name}_too[{SLOTS}];\nC_NAME DEVICE void set_{name}(u32);")
    p.add_entry(user, "aliased", f"{name}_too[SLOT] = x; set_{name}(y); x += {name}_too[SLOT] * 3;")


@feature(1, WITHOUT_HIP, since=22)
def alias_of_overridden_variable(p, home, _):
    """The alias keeps the definition that lost."""
    name, winner = p.name("overridden"), p.unit(besides=home)
    home.add(variable(f"WEAK u32 {name}[{SLOTS}] = {{{p.numbers(3)}}}"))
    home.add(f"DECLARED u32 {name}_lost[{SLOTS}] ALIAS({name});")
    winner.add(variable(f"DEVICE u32 {name}[{SLOTS}] = {{{p.numbers(3)}}}"))
    p.add_entry(winner, "won", f"{name}[SLOT] += y; x += {name}[SLOT];")
    p.add_entry(home, "lost", f"{name}_lost[SLOT] ^= y; x += {name}_lost[SLOT];")


@feature(3)
def weak_function(p, home, other):
    name = p.name("hook")
    home.add(p.function(name, demand(p), "C_NAME WEAK "))
    if other is not home:
        strong = p.function(name, f"{demand(p)} {demand(p)}")
        other.add(strong if p.chance(0.6) else optional(p, "override", strong))
    p.add_entry(home, "hooked", f"x += {name}(y, x);")


def optional(p, kind, text):
    """The edit adds the text, or takes it away."""
    return f"#if {p.editable(kind, *p.pick(['01', '10']))}\n{text}\n#endif"


@feature(1)
def weak_variable(p, home, other):
    name = p.name("setting")
    for unit, weak in {other: "", home: "WEAK "}.items():
        text = f"DECLARED DEVICE u32 {name};\nDEVICE {weak}u32 {name} = {p.number()};"
        unit.add(text if weak or p.chance(0.5) else optional(p, "override", text))
    p.add_entry(home, "configured", f"x ^= {name};")


@feature(2)
def statics(p, home, other):
    """Two units have a function and variables of the same names."""
    name = p.name("local")
    for unit in dict.fromkeys([home, other]):
        unit.add(f"static DEVICE u32 {name}_state[{SLOTS}];")
        unit.add(f"static DEVICE u32 {name}_factor = {p.editable('initial value', p.number(), p.number())};")
        body = f"{name}_state[SLOT] += y * {name}_factor; x ^= {name}_state[SLOT];"
        unit.add(p.function(name, body, "static "))
        for _ in range(p.pick([1, 2])):
            p.cost += 1
            p.add_entry(unit, "stateful", f"x += {name}(x, y);")


@feature(2)
def constants(p, home, other):
    name, qualifier = p.name("data"), p.pick(["const ", ""])
    values = f"{p.editable('initial value', p.number(), p.number())}, {p.numbers(4)}"
    head = f"DEVICE {qualifier}u32 {name}[5]"
    pointers = f"DEVICE const u32 *{qualifier}{name}_middle"
    text = f"DEVICE const char *{qualifier}{name}_text"
    for unit in (home, other):
        unit.add(f"DECLARED {head}; DECLARED {pointers}; DECLARED {text};")
    other.add(f'{head} = {{{values}}};\n{text} = "{p.name("some text ")}";')
    home.add(f"{pointers} = {name} + 2;")
    if not qualifier and other.language != "hip":
        other.add(optional(p, "writer", f"__attribute__((constructor)) static void set_{name}(void) {{ {name}[0]++; }}"))
    use = f"{name}[0] + {name}[y % 5] * {name}_middle[x & 1] + {name}_text[y % 11]"
    p.add_entry(home, "reads", f"x += {use};")


@feature(2)
def written_by_host(p, home, other):
    """No kernel writes it, so only its visibility says that its first value may not last."""
    name, space = p.name("tuning"), p.pick(["DEVICE", "CONSTANT"]) if home is other or p.chance(0.3) else "DEVICE"
    other.add(variable(f"{space} EXPORTED u32 {name}[2] = {{{p.numbers(2)}}}"))
    user = other if space == "CONSTANT" else home
    if user is not other:
        user.add(f"DECLARED DEVICE u32 {name}[2];")
    p.settings.append(f"--set={name}={p.random.getrandbits(31)},{p.random.getrandbits(31)}")
    p.add_entry(user, "tuned", f"x += {name}[0] ^ {name}[y & 1] << 1;")


@feature(2)
def atomics(p, home, other):
    name, kind = p.name("counter"), p.pick(["u32", "u32", "u64"])
    other.add(variable(f"DEVICE EXPORTED {kind} {name}"))
    home.add(f"DECLARED DEVICE {kind} {name};")
    p.printed.append(name)
    operation = p.pick(["add", "add", "xor", "sub"])
    p.add_entry(home, "counts", f"__atomic_fetch_{operation}(&{name}, {p.pick(['x', '1'])}, __ATOMIC_RELAXED);")


@feature(1, WITHOUT_HIP)
def constructors(p, home, other):
    """Their priorities decide the result. The compiler may run that of the variable's unit at once, so it is first."""
    name = p.name("built")
    home.add(variable(f"u32 {name} = 1"))
    for priority, unit in enumerate((home, other, p.unit(WITHOUT_HIP, besides=home)), 200):
        head = f"__attribute__((constructor({priority}))) static void {p.name('build')}(void)"
        unit.add(f"DECLARED u32 {name};\n{head} {{ {name} = {name} * {p.number()} + {p.number()}; }}")
    p.add_entry(other, "constructed", f"x ^= {name};")


@feature(3, WITH_CLASSES)
def virtual_calls(p, home, other):
    base = p.name("Shape")
    classes = f"""struct {base} {{ u32 size; DEVICE virtual u32 area(u32 x, u32 y) const; }};
struct {base}Tag {{ DEVICE virtual u32 tag(u32 x) const {{ return x + {p.number()}; }} }};
struct {base}Round : {base}Tag, {base} {{ DEVICE u32 area(u32 x, u32 y) const override; }};
template <int N> struct {base}Many : {base} {{
    DEVICE u32 area(u32 x, u32 y) const override {{ return size * N + {p.expression(1)}; }}
}};
DEVICE u32 measure(const {base} &shape, u32 x, u32 y);"""
    owners = [p.unit(WITH_CLASSES) for _ in range(2)]
    for unit in dict.fromkeys([home, other, *owners]):
        unit.add(classes)
    for owner, name in zip(owners, [base, f"{base}Round"]):
        owner.add(f"DEVICE u32 {name}::area(u32 x, u32 y) const {{ x += size; {work(p)} {p.result()} }}")
    other.add(f"DEVICE {p.attribute()}u32 measure(const {base} &shape, u32 x, u32 y) {{ return shape.area(x, y); }}")
    objects = f"{base} plain; {base}Round round; {base}Many<3> many; plain.size = round.size = many.size = y;"
    chosen = p.pick(["round", "many", f"y & 1 ? plain : y & 2 ? ({base} &)round : ({base} &)many"])
    p.cost += 2
    p.add_entry(home, "virtual", f"{objects} x += measure({chosen}, x, y); x += round.tag(y);")


@feature(2, WITH_CLASSES)
def templates(p, home, other):
    """Both units have a copy of the function and of its variable, of which one must be left."""
    name = p.name("remember")
    text = f"""template <typename T> DEVICE {p.attribute()}T {name}(T x) {{
    static T last[{SLOTS}]; T before = last[SLOT]; last[SLOT] = x; return before;\n}}"""
    for unit in dict.fromkeys([home, other]):
        unit.add(text)
        p.add_entry(unit, "generic", f"auto mix = [&](u32 z) {{ return z * 9 + y; }}; x += mix({name}<u32>(x));")


def lds_array(p, name):
    kind, alignment = p.pick(["u8", "u16", "u32", "u32", "u64"]), p.pick(["", "", " __attribute__((aligned(64)))"])
    size = MOST_ITEMS + p.pick([0, 1, 70])
    return kind, f"{name}[{p.editable('LDS size', str(size), str(size + 50))}]{alignment}"


@feature(4)
def static_lds(p, home, other):
    """A value outlasts a call, which may use other arrays, some with the same name."""
    name = p.name("tile")
    for unit in dict.fromkeys([home, p.pick([home, other])]):
        kind, array = lds_array(p, name)
        definition = f"static LDS {p.pick(['', 'volatile '])}{kind} {array};"
        if p.chance(0.5):
            unit.add(definition)
            definition = ""
        p.add_entry(unit, "tiled", f"{definition} {name}[ITEM] = y; {p.call()} x += {name}[ITEM];")


@feature(3)
def lds_across_units(p, home, other):
    name, kind = p.name("common"), p.pick(["u16", "u32", "u64"])
    other.add(variable(f"LDS {kind} {name}[{MOST_ITEMS}]"))
    other.add(f"C_NAME DEVICE {p.attribute()}void mix_{name}(u32 x) {{ {name}[ITEM] = {name}[ITEM] * 3u + x; }}")
    home.add(f"C_NAME DEVICE void mix_{name}(u32);")
    if home is not other:
        home.add(f"DECLARED IN_LDS {kind} {name}[{MOST_ITEMS}];")
    p.add_entry(home, "mixes", f"{name}[ITEM] = y; {p.call()} mix_{name}(x); x += {name}[ITEM];")


@feature(3)
def dynamic_lds(p, home, other):
    """All such arrays start at one place, so each feature takes a row of its own."""
    name, row = p.name("dynamic"), p.dynamic_rows
    p.dynamic_rows += 1
    place = f"[{row * MOST_ITEMS} + ITEM]"
    second = p.pick([name, f"{name}_too"])
    home.add(f"DYNAMIC_LDS({name});\nC_NAME DEVICE u32 peek_{name}(void);")
    other.add(f"DYNAMIC_LDS({second});")
    other.add(f"C_NAME DEVICE {p.attribute()}u32 peek_{name}(void) {{ return ((volatile u32 *){second}){place}; }}")
    p.add_entry(home, "spills", f"((volatile u32 *){name}){place} = y; {p.call()} x += peek_{name}();")


@feature(3)
def barrier(p, home, other):
    """Work-items read what those of other waves have written, through a flat pointer."""
    name = p.name("exchange")
    head = f"u32 {name}(u32 *tile, u32 x)"
    other.add(
        f"""C_NAME DEVICE {p.attribute()}{head} {{
    tile[ITEM] = x; BARRIER();
    if (ITEM) ADD_TO(tile, x);
    BARRIER(); x = tile[ITEM / 3] + tile[0]; BARRIER();
    return x;\n}}"""
    )
    home.add(f"C_NAME DEVICE {head};")
    body = f"static LDS u32 tile[{MOST_ITEMS}]; {p.call()} x += {name}((u32 *)tile, x ^ y);"
    p.add_entry(home, "together", body, has_barrier=True)
