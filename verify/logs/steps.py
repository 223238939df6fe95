"""The steps of a log: each function across each pass that changed it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from verify.ir.errors import Source
from verify.logs.cuttings import Unit, Way, is_like, needed
from verify.logs.dumps import Death, Dump, Event, Header, Unreadable
from verify.logs.outline import Piece
from verify.logs.world import World, functions_at
from verify.notices import warn
from verify.records import frozen
from verify.refinement.verdict import Verdict
from verify.rewriters.pairing import Copy, Pairing, Rank, pair_up, too_many

_UNSEEN = "passes that the log does not show"


@frozen
class PassStep:
    """`verdict` is set where the log itself settles it. `scope` tells namesakes apart."""

    header: Header
    function: str = ""
    scope: str = ""
    pipeline: str = ""
    before: Source | None = None
    after: Source | None = None
    verdict: Verdict | None = None
    reason: str = ""
    kinds: tuple[str, ...] = ()  # The function's own op, before and after.
    moved_ops: frozenset[str] = frozenset()  # What changed beside it, such as a global.
    may_start_anew: bool = False  # Its pass is its chain's first again, so it may be another run.
    has_callers: bool = False  # It is private, so a pass over its module may fit it to them.


@dataclass
class _Chain:
    """One function, through all its copies."""

    scope: str
    first_pass: str = ""
    entered: Header | None = None  # The pass that it was last dumped before.
    doubt: str = ""  # Why its last dump may not be its state.


class History:
    def __init__(self, file: str, *, quiet: bool = False) -> None:
        """If `quiet`, it does not warn of the passes at the log's two ends."""
        self._file, self._world = file, World()
        self._warn: Callable[[str], None] = (lambda text: None) if quiet else warn
        self._chains: WeakKeyDictionary[Piece, _Chain] = WeakKeyDictionary()
        self._namesakes = Counter[str]()
        self._last: Header | None = None
        self._shows_outputs = False

    def steps(self, events: Iterable[Event]) -> Iterator[PassStep]:
        for event in events:
            if isinstance(event, Dump):
                yield from self._dumped(event)
                self._last = event.header
                self._shows_outputs |= not event.header.is_before
                continue
            if isinstance(event, Unreadable):
                reason = f"{self._file}:{event.header.line}:1: {event.cause}"
                yield PassStep(event.header, verdict=Verdict.ERROR, reason=reason)
            elif isinstance(event, Death):
                yield from self._died(event)
            self._world, self._last = World(), None
        yield from self._ended()

    def _dumped(self, dump: Dump) -> Iterator[PassStep]:
        header, piece = dump
        if header.failure and self._last and self._last.failure and piece.inner:
            return  # The passes that ran the failed one fail too.
        places = self._world.places_for(dump)
        if not (places or functions_at([(piece,)])):
            return
        if piece.is_function and len(places) > 1:
            places = self._narrowed(places, dump)
            if len(places) > 1:
                yield from self._in_doubt(places, dump)
                return
        olds = [Unit.at(way) for way in functions_at(places)]
        news = functions_at([self._world.put(piece, places)])
        pairing = pair_up([_copy((*x.around, x.function)) for x in olds], [*map(_copy, news)])
        yield from self._compared(olds, news, pairing, dump)
        for way in (news[number] for number in sorted(pairing.added)):
            yield from self._begun(way, dump)
        for way in news:
            if (chain := self._chains.get(way[-1])) and _covers(header, way):
                chain.entered = _anchored(header, piece) if header.is_before else None
                if header.failure:
                    del self._chains[way[-1]]
        if header.failure and piece.inner and all(_covers(header, way) for way in news):
            self._world = World()

    def _compared(
        self, olds: list[Unit], news: list[Way], pairing: Pairing, dump: Dump
    ) -> Iterator[PassStep]:
        for number, old in enumerate(olds):
            chain = self._chains.get(old.function)
            if chain is None:  # The copy that a conversion left behind.
                continue
            header = chain.entered if dump.header.is_before else _anchored(*dump)
            doubt = chain.doubt if header else f"{_UNSEEN} changed it"
            header = header or dump.header._replace(name="(not shown)")
            if number in pairing.doubtful:
                reason = too_many(old.function.name)
                yield replace(self._step(header, old, chain), verdict=Verdict.ERROR, reason=reason)
            elif number in pairing.targets:
                way = news[pairing.targets[number]]
                self._chains[way[-1]], chain.doubt = chain, ""
                if step := self._across(header, old, way, chain):
                    yield (
                        replace(step, verdict=Verdict.UNSUPPORTED, reason=doubt) if doubt else step
                    )
            elif not (old.function.is_private or doubt):
                step, reason = self._step(header, old, chain), "the pass removed this function"
                yield replace(step, verdict=Verdict.VACUOUS, reason=reason)

    def _across(self, header: Header, old: Unit, way: Way, chain: _Chain) -> PassStep | None:
        new = Unit.at(way)
        fails = header.failure and _covers(header, way)
        # A pass over one function cannot know its callers, so it answers for that one alone.
        alone = header.anchor.rpartition(".")[2] == "func"
        if not fails and (is_like(old.function, new.function) if alone else old.is_like(new)):
            return None
        return replace(
            self._step(header if fails else header._replace(failure=""), old, chain),
            before=old.cutting(self._file),
            after=new.cutting(self._file),
            kinds=(old.function.op, new.function.op),
            moved_ops=old.moved_ops(new),
            may_start_anew=header.name == chain.first_pass and not chain.entered,
            has_callers=not alone and _is_called_privately(way),
        )

    def _step(self, header: Header, unit: Unit, chain: _Chain) -> PassStep:
        return PassStep(header, unit.function.name, chain.scope, _pipeline(header, unit))

    def _begun(self, way: Way, dump: Dump) -> Iterator[PassStep]:
        name, header = way[-1].name, dump.header
        self._namesakes[name] += 1
        count = self._namesakes[name]
        scope = "::".join(_copy(way).scope) or f"#{count}"
        chain = self._chains[way[-1]] = _Chain(scope if count > 1 else "", header.name)
        if header.failure and _covers(header, way):
            yield self._step(_anchored(*dump), Unit.at(way), chain)
        elif not (header.is_before or (self._last and not dump.piece.is_function)):
            self._warn(
                f"{self._file} starts after {header.name}, so that pass was not checked; "
                "--mlir-print-ir-before-all would show its input"
            )

    def _narrowed(self, places: list[Way], dump: Dump) -> list[Way]:
        """Among functions of one name, the one that a dump of a function alone must be."""
        if dump.header.is_before:
            fitting = [way for way in places if is_like(way[-1], dump.piece)]
        else:
            fitting = [way for way in places if self._entered(way)]
        return fitting if len(fitting) == 1 else places

    def _entered(self, way: Way) -> Header | None:
        chain = self._chains.get(way[-1])
        return chain.entered if chain else None

    def _in_doubt(self, places: list[Way], dump: Dump) -> Iterator[PassStep]:
        name = dump.piece.name
        reason = f"several functions are named @{name}; --mlir-print-ir-module-scope tells which"
        if not dump.header.is_before:
            yield PassStep(dump.header, name, verdict=Verdict.UNSUPPORTED, reason=reason)
        for way in places:
            self._chains.get(way[-1], _Chain("")).doubt = reason

    def _unfinished(self) -> Iterator[PassStep]:
        """A step for each function in the pass that the last dump was before."""
        for way in functions_at([(self._world.top,)]):
            header = self._entered(way)
            if header and self._last and header.number == self._last.number:
                unit = Unit.at(way)
                step = self._step(header, unit, self._chains[way[-1]])
                yield replace(step, before=unit.cutting(self._file))

    def _died(self, death: Death) -> Iterator[PassStep]:
        steps, reason = list(self._unfinished()), death.reason
        if not steps:
            steps = [PassStep(Header(0, death.line, True, "(not shown)"))]
            reason += f", some time after {self._last.name}" if self._last else ""
        return (replace(step, verdict=Verdict.CRASH, reason=reason) for step in steps)

    def _ended(self) -> Iterator[PassStep]:
        if self._shows_outputs:
            reason = "the log ends before this pass does"
            for step in self._unfinished():
                yield replace(step, verdict=Verdict.UNSUPPORTED, reason=reason)
        elif self._last:
            self._warn(
                f"{self._file} ends before {self._last.name}, so that pass was not checked; "
                "--mlir-print-ir-after-all would show its output"
            )


def _copy(way: Way) -> Copy:
    rank = Rank.SPIRV if way[-1].op in ("spirv.func", "spv.func") else Rank.PLAIN
    return Copy.at(way[-1].name, (piece.name for piece in way[:-1]), rank)


def _anchored(header: Header, piece: Piece) -> Header:
    """A dump that is not of the whole module shows the op that its pass ran on."""
    return header if header.anchor else header._replace(anchor=piece.op, anchor_name=piece.name)


def _is_anchor(header: Header, piece: Piece) -> bool:
    op = piece.op.replace("builtin.func", "func")
    return op == header.anchor.replace("builtin.func", "func") and piece.name == header.anchor_name


def _covers(header: Header, way: Way) -> bool:
    return not header.anchor or any(_is_anchor(header, piece) for piece in way)


def _is_called_privately(way: Way) -> bool:
    if not way[-1].is_private:
        return False
    public = (x for x in way[-2].inner if x.has_body and not x.is_private)
    return any(way[-1] in needed((*way[:-1], caller)) for caller in public)


def pipeline_in(version: int, pipeline: str) -> str:
    """Before 16 a pipeline leaves out the outermost module. In 14 `func` is `builtin.func`."""
    if version >= 16:
        return pipeline
    inner = pipeline.removeprefix("builtin.module(").removesuffix(")")
    return re.sub(r"(?<![\w.-])func\(", "builtin.func(", inner) if version == 14 else inner


def _pipeline(header: Header, unit: Unit) -> str:
    """What runs the pass on the function's cutting, as `--pass-pipeline` takes it."""
    way = [piece for piece in (*unit.around, unit.function) if piece.op]
    anchors = [number for number, piece in enumerate(way) if _is_anchor(header, piece)]
    ops = [piece.op for piece in way[: anchors[-1] + 1]] if anchors else []
    if way[0].op != "builtin.module" or not ops:
        ops.insert(0, "builtin.module")
    return "".join(f"{op}(" for op in ops) + header.name + header.options + ")" * len(ops)
