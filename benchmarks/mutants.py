"""Plant bugs in the built-in patterns mechanically, and count how many fuzzing finds.

A mutant changes every SPIR-V op of one name that one pattern emits. When it survives fuzzing, the
sweep of its op decides whether it changes any result. Exits with 1 if fuzzing missed one that does.
"""

import argparse
import sys
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from random import Random

from rich.console import Console
from rich.progress import track

from strategies.enumeration import space
from strategies.generation import OPS, generate
from verify import Builder, BuiltIn, Declined, pattern
from verify.decide.judge import decide_all
from verify.decide.settings import Settings
from verify.dialects.table import standard_table
from verify.ir.attributes import Constant, storage_width
from verify.ir.program import Block, Operation, Region, Value
from verify.ir.types import VectorType, lane_count
from verify.lowering.driver import lower_function
from verify.lowering.pattern import Pattern
from verify.lowering.patterns import standard_patterns
from verify.lowering.type_converter import scalar_of
from verify.refinement.refines import Options
from verify.rewriters.program import Program

# Any other assumption would excuse a mutant of a guard that the rewriter sets out to provide.
NEEDED = frozenset({"excess-precision", "fused-fma", "math-domain", "index-fits"})
SETTINGS = Settings(options=Options(NEEDED, timeout=0.25, minimal=False))
MISSED = "missed by fuzzing"
_BATCH = 25

RELATIVES = """
    IAdd ISub IMul, SDiv UDiv UMod, BitwiseAnd BitwiseOr BitwiseXor, SNegate Not BitCount,
    ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic, SMulExtended UMulExtended,
    LogicalAnd LogicalOr LogicalNotEqual, IEqual INotEqual, IsNan IsInf, FAdd FSub, FMul FDiv FRem,
    SLessThan ULessThan ULessThanEqual SLessThanEqual, SConvert UConvert, ConvertSToF ConvertUToF,
    SGreaterThanEqual UGreaterThanEqual UGreaterThan SGreaterThan, ConvertFToS ConvertFToU,
    FOrdEqual FUnordEqual, FOrdLessThan FOrdLessThanEqual FUnordLessThan, GL.FMax GL.FMin,
    FOrdGreaterThanEqual FOrdGreaterThan, CL.fmax CL.fmin, GL.Floor GL.Ceil GL.RoundEven GL.FAbs,
    CL.floor CL.ceil CL.rint CL.round CL.fabs, GL.Sqrt GL.InverseSqrt, GL.Exp GL.Exp2 GL.Log,
    GL.Sin GL.Cos GL.Tan, CL.sin CL.cos CL.tan, CL.sinh CL.cosh CL.tanh, CL.asin CL.acos CL.atan,
    AtomicIAdd AtomicAnd AtomicOr AtomicXor AtomicExchange,
    AtomicSMax AtomicUMax AtomicSMin AtomicUMin
"""
NEXT_RELATIVE = {
    f"spirv.{name}": f"spirv.{other}"
    for names in map(str.split, RELATIVES.split(","))
    for name, other in zip(names, names[1:] + names[:1], strict=True)
}
COMMUTATIVE = ("Add", "Mul", "MulExtended", "And", "Or", "Xor", "IEqual", "NotEqual", "OrdEqual")

Mutation = Callable[[Operation], Operation | None]


def other_instruction(op: Operation) -> Operation | None:
    if op.name not in NEXT_RELATIVE:
        return None
    other = standard_table().ops[NEXT_RELATIVE[op.name]]
    return replace(op, name=other.name, attributes=other.with_defaults(op.attributes))


def _ends_in_a_pair(op: Operation) -> bool:
    """The indices of an AccessChain are none: a struct's must stay a constant."""
    last = () if op.name == "spirv.AccessChain" else op.operands[-2:]
    return len(set(last)) == 2 and last[0].type == last[1].type


def swapped_operands(op: Operation) -> Operation | None:
    if not _ends_in_a_pair(op) or op.name.endswith(COMMUTATIVE):
        return None
    return replace(op, operands=(*op.operands[:-2], op.operands[-1], op.operands[-2]))


def repeated_operand(op: Operation) -> Operation | None:
    if not _ends_in_a_pair(op):
        return None
    return replace(op, operands=(*op.operands[:-1], op.operands[-2]))


def constant_off_by_one(op: Operation) -> Operation | None:
    if op.name != "spirv.Constant":
        return None
    limit = 1 << storage_width(scalar_of(op.type))
    lanes = tuple((lane + 1) % limit for lane in op["value"].lanes)
    return replace(op, attributes={"value": Constant(op["value"].type, lanes)})


def lane_off_by_one(op: Operation) -> Operation | None:
    if op.name == "spirv.VectorShuffle":
        *others, last = op["components"]
        count = sum(map(lane_count, op.operand_types))
        return replace(op, attributes={"components": (*others, (last + 1) % count)})
    if op.name == "spirv.CompositeExtract" and isinstance(op.operands[0].type, VectorType):
        position = (op["indices"][0] + 1) % lane_count(op.operands[0].type)
        return replace(op, attributes={"indices": (position,)})
    return None


def swapped_arms(op: Operation) -> Operation | None:
    return replace(op, successors=op.successors[::-1]) if op.successors[1:] else None


MUTATIONS = (
    swapped_arms,
    other_instruction,
    swapped_operands,
    repeated_operand,
    constant_off_by_one,
    lane_off_by_one,
)


def changed(op: Operation, change: Mutation, spared: Container[Operation]) -> Operation:
    """With the ops in its regions too."""

    def inner(block: Block) -> Block:
        return Block(block.arguments, tuple(changed(each, change, spared) for each in block.ops))

    if op in spared:
        return op
    if not op.regions:
        return change(op) or op
    return replace(op, regions=tuple(Region(tuple(map(inner, x.blocks))) for x in op.regions))


def altered(name: str, change: Mutation) -> Pattern:
    """The standard pattern, with each op that it emits changed unless `change` gives None."""

    @pattern(name)
    def lower(op: Operation, *operands: Value, emit: Builder) -> Value:
        start, run = len(emit.ops), emit.run
        of_others: set[Operation] = set()

        def run_apart(region: Region, *arguments: Value) -> list[Value]:
            """What stands in the source op's regions is emitted by other patterns."""
            first = len(emit.ops)
            yielded = run(region, *arguments)
            of_others.update(emit.ops[first:])
            return yielded

        emit.run = run_apart
        results = standard_patterns()[name](op, *operands, emit=emit)
        emit.run = run
        emit.ops[start:] = [changed(each, change, of_others) for each in emit.ops[start:]]
        return results

    return lower


@dataclass(frozen=True)
class Mutant:
    op: str
    instruction: str
    mutation: Mutation

    def __str__(self) -> str:
        return f"{self.op}: {self.mutation.__name__.replace('_', ' ')} in {self.instruction}"

    def change(self, emitted: Operation) -> Operation | None:
        return self.mutation(emitted) if emitted.name == self.instruction else None

    def verdicts(self, texts: Iterable[str]) -> Iterator[str]:
        """Up to the first finding."""
        rewriter = BuiltIn([altered(self.op, self.change)])
        for text in texts:
            [result] = decide_all([Program.read(text, standard_table())], rewriter, SETTINGS)
            yield "found" if result.is_finding else result.verdict
            if result.is_finding:
                return


def mutants_of(name: str, random: Random) -> list[Mutant]:
    """Every mutation that applies to an op which the pattern emits for a few sample programs."""
    emitted: list[Operation] = []
    recording = {name: altered(name, emitted.append)}
    kept: set[Operation] = set()
    for case in generate(random.getrandbits(32), 20, ops=[name]):
        placed = Program.read(case.text, standard_table()).placed
        with suppress(Declined):
            env = placed.target_env or ""
            kept.update(lower_function(placed, standard_table(), env, recording).function.walk())
    found = (Mutant(name, op.name, m) for op in emitted if op in kept for m in MUTATIONS if m(op))
    mutants = list(dict.fromkeys(found))
    random.shuffle(mutants)
    return mutants


def survives(mutant: Mutant, seed: int, examples: int) -> bool:
    programs = (
        case.text
        for batch in range(0, examples, _BATCH)
        for case in generate(seed + batch, _BATCH, ops=[mutant.op])
    )
    return "found" not in mutant.verdicts(programs)


def fate_of_survivor(mutant: Mutant) -> str:
    swept = set(mutant.verdicts(point.text for point in space(mutant.op).cases()))
    if "found" in swept:
        return MISSED
    return "changes no sampled result" if "tested" in swept else "proved to change no result"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ops", nargs="*", default=sorted(OPS & standard_patterns().keys()))
    parser.add_argument("--mutants", type=int, default=150, help="how many to plant")
    parser.add_argument("--examples", type=int, default=200, help="programs to try on each")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    random = Random(arguments.seed)
    by_op = [mutants_of(name, random) for name in arguments.ops]
    in_turn = filter(None, chain.from_iterable(zip_longest(*by_op)))
    planted = list(in_turn)[: arguments.mutants]
    print(f"{len(planted)} mutants in the patterns of {len({m.op for m in planted})} ops")
    survivors = []
    for mutant in track(planted, "fuzzing", console=Console(stderr=True), transient=True):
        if survives(mutant, arguments.seed, arguments.examples):
            survivors.append(mutant)
            print(f"survived: {mutant}", flush=True)
    print(f"{len(planted) - len(survivors)} found by fuzzing", flush=True)
    fates = []
    for mutant in survivors:
        fates.append(fate_of_survivor(mutant))
        print(f"{fates[-1]}: {mutant}", flush=True)
    return 1 if MISSED in fates else 0


if __name__ == "__main__":
    sys.exit(main())
