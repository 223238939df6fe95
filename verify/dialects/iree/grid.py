"""The grid of a dispatch: its ids, and the places where its sizes are written.

The size of a workgroup is first in `translation_info`, and later in a `dispatch_config` beside the
function. The count is first that of a forall, then a hint, and last what the config yields.
"""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from verify.dialects.iree.counts import formula
from verify.dialects.iree.forms import Ordinal, on_indices
from verify.dialects.public import (
    ANY_COUNT,
    DYNAMIC,
    INDEX,
    KERNEL,
    PURE,
    YIELDS,
    Attr,
    Custom,
    Dialect,
    Form,
    Integers,
    Lanes,
    Launch,
    Machine,
    Mixed,
    Operation,
    Parser,
    Placed,
    Region,
    SymbolRef,
    Unsupported,
    UpperBound,
    Value,
    Writer,
    axes,
    launch_id,
    require,
    words,
    workgroup_loop,
)

dialect = Dialect()
op = dialect.op

_CONFIG, _HINT = "iree_codegen.dispatch_config", "iree_codegen.workgroup_count_hint"
_PENDING = "iree_tensor_ext.dispatch.workgroup_count_from_slice"
_SIZES = Mixed("static_sizes", dense_since=0)
Sizes = tuple[int, ...]


def _id_typing(op: Operation) -> None:
    on_indices(op)
    require(op["dimension"] in range(3), "needs the dimension 0, 1 or 2")


_ID = Form(
    "[$dimension] $upper_bound $attrs : $R",
    _id_typing,
    0,
    attributes=(Ordinal("dimension"), UpperBound()),
    traits=KERNEL,
)


def _of_workgroups(name: str, m: Machine) -> Lanes:
    return launch_id(m, name, m["dimension"], m["upper_bound"])


for _word, _name in (("id", "block_id"), ("count", "grid_dim"), ("size", "block_dim")):
    op(f"hal.interface.workgroup.{_word}", _ID)(partial(_of_workgroups, _name))


def _read_hint(p: Parser) -> None:
    def size() -> int:
        if not p.sees("%"):
            return p.integer()
        p.operand()
        return DYNAMIC

    p.attributes["static_sizes"] = tuple(p.enclosed("(", size))
    p.dictionary()


def _write_hint(w: Writer, op: Operation) -> str:
    return words(f"({w.attr('static_sizes', op.operands)[1:-1]})", w.dictionary("static_sizes"))


def _hint_typing(op: Operation) -> None:
    on_indices(op)
    require(op["static_sizes"].count(DYNAMIC) == len(op.operands), "needs each dynamic size")


def _read_config(p: Parser) -> None:
    p.attr("function_ref")
    for name in ("workgroup_size", "subgroup_size", "workgroup_local_memory"):
        if p.accept(name):
            p.expect("=")
            p.attr(name)
    p.dictionary(keyword=True)
    p.region()
    p.dictionary()


def _write_config(w: Writer, op: Operation) -> str:
    names = ("workgroup_size", "subgroup_size", "workgroup_local_memory")
    return words(
        w.attr("function_ref"),
        *(f"{name} = {w.attr(name)}".removesuffix(" : i64") for name in names if op[name]),
        w.region(op.regions[0]),
        w.dictionary("function_ref", *names),
    )


_CONFIG_FORM = Form(
    Custom(_read_config, _write_config),
    lambda op: None,
    0,
    0,
    (
        *(SymbolRef("function_ref"), Integers("workgroup_size", None, dense_since=0)),
        *(Attr("subgroup_size", None), Attr("workgroup_local_memory", None)),
    ),
    regions=1,
    ends_with=("iree_codegen.yield",),
)


@op(_HINT, Form(Custom(_read_hint, _write_hint), _hint_typing, ANY_COUNT, 0, (_SIZES,)))
@op(_CONFIG, _CONFIG_FORM)
def about_the_launch(m: Machine, *sizes: Lanes) -> list[Any]:
    return []


_FROM_SLICE = Form(
    "($*) $attrs", on_indices, ANY_COUNT, 3, infer=lambda op: [INDEX] * 3, traits=PURE
)


@op(_PENDING, _FROM_SLICE)
@op("iree_codegen.yield", Form("$attrs $* : $T*", lambda op: None, ANY_COUNT, 0, traits=YIELDS))
def on_the_host(m: Machine, *operands: Lanes) -> list[Any]:
    raise Unsupported(f"{m.op.name} in a function")


def _listed(text: str, key: str) -> Sizes | None:
    found = re.search(rf"\b{key}\s*=\s*\[([\d,\s]+)\]", text)
    return axes(map(int, re.findall(r"\d+", found[1]))) if found else None


def _constants(region: Region) -> dict[Value, int]:
    ops = (x for x in region.walk() if x.name == "arith.constant" and x.type == INDEX)
    return {each.results[0]: each["value"].signed for each in ops}


def _configured(config: Operation) -> Launch:
    [region] = config.regions
    known, ops = _constants(region), [op for block in region.blocks for op in block.ops]
    count = axes(known.get(value, 0) for value in ops[-1].operands) if ops else None
    subgroup = config["subgroup_size"]
    return Launch(
        axes(config["workgroup_size"] or ()), count, subgroup_size=getattr(subgroup, "signed", None)
    )


def _hinted(placed: Placed) -> Sizes | None:
    """Of several hints, the largest counts along each axis."""
    known, counts = _constants(placed.function.body), []
    for hint in (each for each in placed.walk() if each.name == _HINT):
        given = (known.get(value, 0) for value in hint.operands)
        counts.append(axes(next(given) if n == DYNAMIC else n for n in hint["static_sizes"] or [1]))
    static = [count for count in counts if count]
    return axes(map(max, zip(*static, strict=True))) if static == counts else None


def _gives_a_count(placed: Placed) -> bool:
    """Until the hints are resolved, a config only holds the place of one."""
    configs = (each for each in placed.declarations() if each.name == _CONFIG)
    resolved = (all(op.name != _PENDING for op in x.regions[0].walk()) for x in configs)
    return any(resolved) or any(op.name == _HINT for op in placed.walk())


def _formula(placed: Placed) -> object:
    """Of what the configs yield, or until then of the hints."""
    counts = []
    for [region] in (each.regions for each in placed.declarations() if each.name == _CONFIG):
        if region.blocks and all(op.name != _PENDING for op in region.walk()):
            counts.append(formula(region, region.blocks[-1].ops[-1].operands))
    for hint in [] if counts else [op for op in placed.walk() if op.name == _HINT]:
        given = iter(hint.operands)
        sizes = [next(given) if n == DYNAMIC else n for n in hint["static_sizes"]]
        counts.append(formula(placed.function.body, [*sizes, 1, 1, 1][:3]))
    return tuple(counts)


@dialect.launch
def dispatch(placed: Placed) -> Launch | None:
    function = placed.function
    configs = [_configured(each) for each in placed.declarations() if each.name == _CONFIG]
    info = str(function.attributes.get("translation_info", ""))
    if not (
        configs
        or info
        or "hal" in function.dialects
        or "hal.executable.target" in function.attributes
    ):
        return None
    owners = (function.attributes, *(module.attributes for module in reversed(placed.modules)))
    targets = (x.get("hal.executable.target") or x.get("target") for x in owners)
    target = str(next(filter(None, targets), ""))
    subgroup = re.search(r"\bsubgroup_size\s*=\s*(\d+)", info)
    written = Launch(
        _listed(info, "workgroup_size"),
        _hinted(placed),
        _listed(target, "max_workgroup_counts"),
        int(subgroup[1]) if subgroup else None,
        32 if "spirv" in target else None,
    )
    written = replace(written, is_computed=_gives_a_count(placed), formula=_formula(placed))
    loop = workgroup_loop(placed, "#iree_codegen.workgroup_mapping")
    launch = Launch.merged([loop, *configs, written])
    return replace(launch, count=loop.count if loop.mapping else launch.count, is_partial=True)
