"""Edge values. They are chosen by name, so "min" stays the lowest value when its type shrinks."""

import math
from collections.abc import Sequence
from functools import cache

from strategies.choices import Chooser
from strategies.types import Dims, Type, is_complex, is_float, width

_SMALL = ("0", "1", "-1", "2")
INTEGERS = (
    *_SMALL * 3,
    *("min", "max") * 2,
    *("3", "4", "-2", "5", "6", "7", "-3", "8", "12", "-7", "16", "127", "128", "255", "256"),
    *("width-1", "width", "min+1", "max-1", "65535", "2147483647", "2147483648", "4294967296"),
)
FLOATS = (
    *_SMALL * 2,
    *("-0", "inf", "-inf", "nan") * 2,
    *("0.5", "-0.5", "3", "-2", "1.5", "2.5", "-2.5", "4", "-3", "0.25", "0.75", "0.1", "255"),
    *("max", "min", "tiny", "below-half", "2147483648"),
)
IDENTITIES = ("0", "0", "1", "-1")
DIVISORS = (*(name for name in INTEGERS if name != "0"), "0")  # A folder must survive a zero.
SHIFTS = ("0", "1", "1", "2", "3", "4", "7", "8", "16", "width-1", "width-1")

_FRACTION_BITS = {"f16": 10, "bf16": 7, "f32": 23, "f64": 52}


def _integer(name: str, bits: int) -> int:
    half = 1 << bits - 1
    named = {"min": half, "min+1": half + 1, "max": half - 1, "max-1": half - 2}
    named |= {"width": bits, "width-1": bits - 1}
    return ((named[name] if name in named else int(name)) + half) % (2 * half) - half


def _float(name: str, element: str) -> str:
    bits, fraction = width(element), _FRACTION_BITS[element]
    sign, step = 1 << bits - 1, 1 << fraction
    infinity = sign - step
    half = (sign >> 1) - 2 * step
    patterns = {"inf": infinity, "-inf": sign | infinity, "nan": infinity | step >> 1, "tiny": 1}
    patterns |= {"max": infinity - 1, "min": sign | infinity - 1, "below-half": half - 1}
    if name in patterns:
        return f"0x{patterns[name]:0{bits // 4}X}"
    return repr(float(name))


@cache
def number(name: str, element: str) -> str:
    if is_float(element):
        return _float(name, element)
    value = _integer(name, width(element))
    return str(bool(value)).lower() if element == "i1" else str(value)


@cache
def _usable(names: Sequence[str], element: str) -> Sequence[str]:
    """Without the names whose value, in so narrow a type, defeats the purpose of their list."""
    if names is DIVISORS:
        return [name for name in names if name == "0" or _integer(name, width(element))]
    if names is SHIFTS:
        return [name for name in names if not name.isdigit() or int(name) < width(element)]
    return names


def _nested(lanes: Sequence[str], dims: Dims) -> str:
    if not dims:
        return lanes[0]
    step = math.prod(dims[1:])
    rows = (_nested(lanes[start : start + step], dims[1:]) for start in range(0, len(lanes), step))
    return f"[{', '.join(rows)}]"


def literal(chooser: Chooser, label: str, type: Type, names: Sequence[str] | None = None) -> str:
    """An attribute of this type, without the type."""
    if is_complex(type.element):
        part = type.element.removeprefix("complex<").removesuffix(">")
        parts = (number(chooser.pick(label, FLOATS), part) for _ in range(2))
        return f"[{', '.join(f'{value} : {part}' for value in parts)}]"
    edges = _usable(names or (FLOATS if is_float(type.element) else INTEGERS), type.element)
    layouts = ["splat"] if type.lanes == 1 else ["splat", "splat", "mixed", "mixed", "counting"]
    layout = chooser.pick(f"{label} layout", layouts[:4] if names else layouts, swept=False)
    if layout == "splat":
        value = number(chooser.pick(label, edges), type.element)
        return value if type.kind == "scalar" else f"dense<{value}>"
    if layout == "counting":  # Distinct lanes show where each one went.
        lanes = [str(lane + 1) for lane in range(type.lanes)]
    else:
        cycle = [chooser.pick(label, edges) for _ in range(min(type.lanes, 5))]
        lanes = [cycle[lane % len(cycle)] for lane in range(type.lanes)]
    return f"dense<{_nested([number(lane, type.element) for lane in lanes], type.dims)}>"


def typed(attribute: str, type: Type) -> str:
    return attribute if attribute in ("true", "false") else f"{attribute} : {type}"
