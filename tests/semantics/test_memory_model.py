"""Addresses and the log of writes, against plain integers and a plain array of bits."""

import random

import pytest

from verify.semantics import writes
from verify.semantics.budget import Budget
from verify.semantics.exact import Exact
from verify.semantics.lanes import Lane
from verify.semantics.memory import Allocation, Initial, Lifetime
from verify.terms.numpy_backend import values_at
from verify.terms.term import FALSE, TRUE, const, variable, walk

X, Y, Z = (variable(name, 8) for name in "xyz")
EDGES = (0, 1, 2, 3, 5, 63, 64, 127, 128, 129, 200, 254, 255)


def signed(bits):
    return bits - 256 * (bits > 127)


def random_term(draw, depth=2):
    if not depth:
        return draw.choice([X, Y, Z, const(draw.choice(EDGES), 8)])
    a, b = random_term(draw, depth - 1), random_term(draw, draw.randrange(depth))
    narrow = a.extract(0, 5)
    return draw.choice([a + b, a - b, a * b, a << 2, a & 15, a ^ b, narrow.sext(8), a])


@pytest.mark.parametrize("seed", range(4))
def test_exact_integers_agree_with_pythons(seed):
    draw = random.Random(seed)
    for _ in range(60):
        terms, factors = [random_term(draw) for _ in range(3)], draw.choices([1, 2, 3, 8, -1], k=3)
        exact = (
            Exact.of(terms[0]) * terms[1] * factors[0]
            + Exact.of(terms[2]) * factors[1]
            + factors[2]
        )
        limit, width = draw.choice([1, 5, 300, 2**14]), draw.choice([3, 8, 11, 40])
        for _ in range(4):
            inputs = {x: draw.choice(EDGES) for x in (X, Y, Z)}
            a, b, c = map(signed, values_at(terms, inputs))
            value = a * b * factors[0] + c * factors[1] + factors[2]
            found = values_at([exact.bits(width), exact.below(Exact(limit))], inputs)
            assert found == [value % 2**width, 0 <= value < limit]
            assert exact.range()[0] <= value <= exact.range()[1]


def test_one_address_has_one_base_however_it_is_computed():
    ways = [Exact.of(X) * 4 + Y + 3, Exact.of(Y + (X << 2) + 1) + 2, Exact.of((X + 1) * 4 + Y) - 1]
    assert len({way.wrapped(6) for way in ways}) == 1


def test_an_address_that_is_a_chain_of_squares_is_not_multiplied_out():
    x, y = variable("x", 64), variable("y", 64)
    address, inputs = x, {x: 3, y: 5}
    for _ in range(9):
        address = address * address + address * y
    bits = (Exact.of(address) * 4).bits(64)
    assert len(walk([bits])) < 500
    assert values_at([bits], inputs) == values_at([address * 4], inputs)


SIZE = 256


def allocation():
    cells = (variable(f"cell.{n}", 8) for n in range(10**6))
    return Allocation(Exact(SIZE), Lifetime.ARGUMENT, Initial(8, lambda *_: Lane(next(cells))))


@pytest.mark.parametrize("seed", range(30))
def test_reads_agree_with_an_array_of_bits(seed):
    """Accesses of any width, under guards and on paths that split and join."""
    draw, memory = random.Random(seed), allocation()
    inputs = {x: draw.randrange(3) for x in (X, Y, Z)}

    def place():
        width, x, step = draw.choice([4, 8, 16, 32]), draw.choice([X, Y, Z]), draw.choice([0, 1, 2])
        number = draw.randrange(3)
        return (Exact.of(x) * step + number) * width, (inputs[x] * step + number) * width, width

    def condition():
        x, bound = draw.choice([X, Y, Z]), draw.randrange(4)
        return x.ult(bound), inputs[x] < bound

    def run(log, bits, depth):
        for _ in range(draw.randrange(4)):
            guard, holds = condition()
            if depth and draw.random() < 0.5:
                (a, ours), (b, theirs) = run(log, bits, depth - 1), run(log, bits, depth - 1)
                log, bits = writes.joined(guard, a, b), ours if holds else theirs
                continue
            (address, at, width), value = place(), draw.getrandbits(32)
            guard, holds = (guard, holds) if draw.random() < 0.3 else (TRUE, True)
            write = writes.Write(guard, Lane(const(value, width)), address)
            log = writes.written(log, width, memory.span, [write])
            mask = (2**width - 1) << at if holds else 0
            bits = bits & ~mask | value << at & mask
        return log, bits

    for _ in range(4):  # Reads at unknown addresses come first, for later ones to agree with.
        memory.read(None, *place()[::2], Budget())
    before = memory.read(None, Exact(), SIZE, Budget()).bits
    inputs |= {x: draw.randrange(256) for x in walk([before]) if x.op == "var" and x not in inputs}
    log, bits = run(None, values_at([before], inputs)[0], 3)
    for address, at, width in [place() for _ in range(8)]:
        [found] = values_at([memory.read(log, address, width, Budget()).bits], inputs)
        assert found == bits >> at & 2**width - 1


def test_addresses_that_differ_by_constants_need_no_comparison():
    memory, log = Allocation(Exact(2**20), Lifetime.HEAP), None
    addresses = [(Exact.of(X) + number) * 32 for number in range(500)]
    values = [Lane(variable(f"value.{number}", 32)) for number in range(500)]
    for address, value in zip(addresses, values, strict=True):
        log = writes.written(log, 32, memory.span, [writes.Write(TRUE, value, address)])
    assert [memory.read(log, address, 32, Budget()) for address in addresses] == values
    assert memory.read(log, addresses[0] - 32, 32, Budget()).poison is TRUE


def test_a_cell_that_both_arms_write_is_written():
    memory, condition = Allocation(Exact(32), Lifetime.STACK), variable("condition", 1)
    arms = [
        writes.written(None, 8, memory.span, [writes.Write(TRUE, Lane(x), Exact())]) for x in (X, Y)
    ]
    assert memory.read(writes.joined(condition, *arms), Exact(), 8, Budget()).poison is FALSE
