"""Random functions of branches and loops, from three i32 to one. All end, and are defined."""

from itertools import count
from random import Random

_CONSTANTS = [
    *(f"%k{n} = arith.constant {n} : i32" for n in range(8)),
    *(f"%c{n} = arith.constant {n} : index" for n in range(4)),
    "%m = memref.alloca() : memref<4xi32>",
    *(f"memref.store %k{n}, %m[%c{n}] : memref<4xi32>" for n in range(4)),
]


class _Writer:
    def __init__(self, seed):
        self.draw, self.numbers, self.lines = Random(seed), count(), list(_CONSTANTS)

    def name(self):
        return f"%v{next(self.numbers)}"

    def op(self, text):
        name = self.name()
        self.lines.append(f"{name} = {text}")
        return name

    def binary(self, kind, a, b):
        return self.op(f"arith.{kind} {a}, {b} : i32")

    def mixed(self, values):
        a, b = self.draw.choices(values, k=2)
        return self.binary(self.draw.choice(["addi", "xori"]), self.binary("muli", a, "%k3"), b)

    def small(self, values):
        return self.binary("andi", self.draw.choice(values), "%k3")

    def index(self, values):
        return self.op(f"arith.index_cast {self.small(values)} : i32 to index")

    def condition(self, values):
        return self.op(f"arith.cmpi ult, {self.small(values)}, {self.small(values)} : i32")

    def access(self, values):
        self.lines.append(
            f"memref.store {self.mixed(values)}, %m[{self.index(values)}] : memref<4xi32>"
        )
        return self.op(f"memref.load %m[{self.index(values)}] : memref<4xi32>")

    def text(self):
        head = "func.func @f(%a: i32, %b: i32, %c: i32) -> i32 {"
        return "\n".join([head, *self.lines, "}"])

    def value(self, values, depth):
        kinds = [self.if_, self.for_, self.while_, self.switch, self.parallel, self.forall]
        for _ in range(2):
            made = self.draw.choice(kinds)(values, depth - 1) if depth else self.access(values)
            values = [*values, self.binary("addi", made, self.mixed(values))]
        return values[-1]

    def arm(self, values, depth, after):
        self.lines += [f"scf.yield {self.value(values, depth)} : i32", after]

    def if_(self, values, depth):
        result = self.op(f"scf.if {self.condition(values)} -> i32 {{")
        self.arm(values, depth, "} else {")
        self.arm(values, depth, "}")
        return result

    def switch(self, values, depth):
        result = self.op(f"scf.index_switch {self.index(values)} -> i32 case 2 {{")
        self.arm(values, 0, "} case 0 {")
        self.arm(values, depth, "} default {")
        self.arm(values, 0, "}")
        return result

    def for_(self, values, depth):
        i, x, y, result = (self.name() for _ in range(4))
        lower, upper = (self.binary("subi", self.small(values), "%k1") for _ in range(2))
        unsigned = self.draw.random() < 0.3
        if unsigned:
            lower, upper = (self.binary("addi", each, "%k1") for each in (lower, upper))
        self.lines.append(
            f"{result}:2 = scf.for {'unsigned' * unsigned} {i} = {lower} to {upper} "
            f"step %k{self.draw.choice([1, 2])} iter_args({x} = %a, {y} = {values[-1]}) "
            "-> (i32, i32) : i32 {"
        )
        self.lines += [f"scf.yield {y}, {self.value([*values, i, x], depth)} : i32, i32", "}"]
        return self.binary("subi", f"{result}#0", f"{result}#1")

    def while_(self, values, depth):
        n, x, left, y, result = (self.name() for _ in range(5))
        start = f"({n} = {self.small(values)}, {x} = %b)"
        self.lines.append(f"{result}:2 = scf.while {start} : (i32, i32) -> (i32, i32) {{")
        go, forwarded = self.op(f"arith.cmpi ne, {n}, %k0 : i32"), self.access([*values, x])
        self.lines.append(f"scf.condition({go}) {forwarded}, {n} : i32, i32")
        self.lines += ["} do {", f"^bb0({y}: i32, {left}: i32):"]
        half, new = self.binary("shrui", left, "%k1"), self.value([*values, y], depth)
        self.lines += [f"scf.yield {half}, {new} : i32, i32", "}"]
        return f"{result}#0"

    def parallel(self, values, depth):
        i, j, x, y = (self.name() for _ in range(4))
        bounds = f"(%c0, %c1) to ({self.index(values)}, %c3) step (%c2, %c1)"
        result = self.op(f"scf.parallel ({i}, {j}) = {bounds} init (%c) -> i32 {{")
        counters = [self.op(f"arith.index_cast {each} : index to i32") for each in (i, j)]
        self.lines.append(f"scf.reduce({self.mixed([values[-1], *counters])} : i32) {{")
        self.lines.append(f"^bb0({x}: i32, {y}: i32):")
        self.lines += [f"scf.reduce.return {self.binary('addi', x, y)} : i32", "}", "}"]
        return result

    def forall(self, values, depth):
        i = self.name()
        self.lines.append(f"scf.forall ({i}) = ({self.index(values)}) to (4) step (2) {{")
        self.lines += [f"memref.store {self.mixed(values)}, %m[{i}] : memref<4xi32>", "}"]
        return self.access(values)


def structured(seed):
    writer = _Writer(seed)
    result = writer.value(["%a", "%b", "%c"], 2)
    writer.lines.append(f"return {result} : i32")
    return writer.text()


def _dominators(edges):
    found = {block: set(edges) for block in edges} | {0: {0}}
    for _ in edges:
        for block in list(edges)[1:]:
            before = [found[source] for source, ends in edges.items() if block in ends]
            found[block] = set.intersection(*before) | {block}
    return found


def unstructured(seed):
    """Any graph, irreducible ones too. A block uses values of the blocks that dominate it."""
    writer, size = _Writer(seed), 5
    draw = writer.draw
    edges = {n: [n + 1, draw.randrange(1, size + 1)] for n in range(size)} | {size: []}
    dominators = _dominators(edges)
    writer.lines.append("%r = scf.execute_region -> i32 {")
    writer.lines.append("cf.br ^b0(%k6, %a : i32, i32)")
    for block, ends in edges.items():
        values = ["%b", "%c", f"%x{block}", *(f"%y{n}" for n in dominators[block] - {block})]
        writer.lines.append(f"^b{block}(%fuel{block}: i32, %x{block}: i32):")
        new = writer.access(values)
        writer.lines.append(f"%y{block} = arith.addi {new}, {writer.mixed(values)} : i32")
        if not ends:
            writer.lines.append(f"scf.yield %y{block} : i32")
            continue
        fuel = writer.binary("shrui", f"%fuel{block}", "%k1" if ends[1] <= block else "%k0")
        has_fuel = writer.op(f"arith.cmpi ne, %fuel{block}, %k0 : i32")
        onward, other = (f"^b{n}({fuel}, {draw.choice(values)} : i32, i32)" for n in ends)
        choice = writer.op(f"arith.select {has_fuel}, {writer.small(values)}, %k0 : i32")
        if draw.random() < 0.5:
            cases = f"default: {onward}, 1: {other}, 3: {other}"
            writer.lines.append(f"cf.switch {choice} : i32, [{cases}]")
        else:
            jumps = writer.op(f"arith.cmpi ugt, {choice}, %k1 : i32")
            writer.lines.append(f"cf.cond_br {jumps}, {other}, {onward}")
    writer.lines += ["}", "return %r : i32"]
    return writer.text()
