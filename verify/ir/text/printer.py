"""Printing modules in the spelling of any version."""

from collections.abc import Iterator, Mapping
from itertools import count

from verify.ir.attributes import Attribute, Symbol, spell, spell_name
from verify.ir.errors import Unspellable
from verify.ir.program import Function, Module, Operation, Region, Value, Verbatim
from verify.ir.text.cursor import SKIPPED
from verify.ir.text.custom import GENERIC
from verify.ir.text.regex import Regex
from verify.ir.text.syntax import DEFAULT_VERSION, OpSyntax, OpTable, Spelling
from verify.ir.text.writer import Writer, words
from verify.ir.types import VectorType, nested_types, shape_of, spell_results

_SCALABLE_AXES_SINCE = 17
_ALIAS_USE = Regex(r"[#!][\w$.-]+")
_STRIDED = Regex(r"\bstrided<(\[[-\d?, ]*\])(?:, offset: ([-\d?]+))?>")
_SPIRV_PREFIX = Regex(rf"(?P<kept>{SKIPPED})|(?<![\w@%$.])spirv\.")


def print_module(
    module: Module,
    table: OpTable[OpSyntax],
    version: int = DEFAULT_VERSION,
    *,
    generic: bool = False,
    wrapped: bool = False,
) -> str:
    """Raises `Unspellable`. With `generic`, the ops inside functions are in generic syntax.

    A module with nothing to say is left out, unless it is to be `wrapped` as a compiler does.
    """
    printer = Printer(table, version, generic)
    bare = not (wrapped or module.attributes or module.name)
    lines = printer.items(module) if bare else printer.module(module)
    text = "\n".join([*lines, ""])
    text = _aliases_used(text, module.aliases) + text
    return _respell(text, version)


def _aliases_used(text: str, aliases: Mapping[str, str]) -> str:
    """Their definitions, each after those that it uses."""
    definitions, seen = [], set()
    pending = [(name, False) for name in reversed(_ALIAS_USE.findall(text))] if aliases else []
    while pending:
        name, is_ready = pending.pop()
        if is_ready:
            definitions.append(f"{aliases[name]}\n")
        elif name in aliases and name not in seen:
            seen.add(name)
            pending += [(name, True), *((use, False) for use in _ALIAS_USE.findall(aliases[name]))]
    return "".join(definitions)


def _respell(text: str, version: int) -> str:
    if version >= 16:
        return text
    text = _STRIDED.sub(lambda found: f"offset: {found[2] or 0}, strides: {found[1]}", text)
    if version < 15:
        text = text.replace("#spirv.resource_limits<>", "{}")
    return _SPIRV_PREFIX.sub(lambda found: found["kept"] or "spv.", text)


class Printer:
    def __init__(
        self, table: OpTable[OpSyntax], version: int = DEFAULT_VERSION, generic: bool = False
    ):
        self.table, self.version, self.generic = table, version, generic
        self.names: dict[Value, str] = {}

    def items(self, module: Module, indent: str = "") -> Iterator[str]:
        for item in module.items:
            if isinstance(item, str):
                yield indent + item
            elif isinstance(item, Verbatim):
                yield indent + item.text
            elif isinstance(item, Operation):
                self.name_values(Function("", Region.of((), [item]), ()))
                yield _indented(self.operation(item), indent)
            elif isinstance(item, Module):
                yield from self.module(item, indent)
            else:
                yield from self.function(item, indent, module.kind)

    def module(self, module: Module, indent: str = "") -> Iterator[str]:
        name = str(Symbol(module.name)) if module.name else ""
        head = words(module.kind, name, module.header, _attributes(module.attributes), "{")
        before, after = module.around or (head, "}")
        yield indent + before
        yield from self.items(module, indent + "  ")
        yield indent + after

    def function(
        self, function: Function, indent: str = "", parent: str = "module", name: str | None = None
    ) -> list[str]:
        """Under another `name`, unless it is verbatim."""
        if function.verbatim is not None:
            return [indent + function.verbatim]
        self.name_values(function)
        if self.version < _SCALABLE_AXES_SINCE:
            _require_old_vectors(function, self.version)
        attributes = dict(function.attributes)
        control = attributes.pop("function_control", "None")
        arguments = [
            f"{self.names[value]}: {value.type}" if function.has_body else str(value.type)
            for value in function.arguments
        ]
        results = spell_results(function.result_types)
        if "arg_attrs" in attributes:
            arguments = _annotated(arguments, attributes.pop("arg_attrs"))
        if "res_attrs" in attributes:
            types = [str(type) for type in function.result_types]
            results = f"({', '.join(_annotated(types, attributes.pop('res_attrs')))})"
        head = indent + words(
            self._keyword(function.kind, parent),
            function.visibility,
            f"@{spell_name(name or function.name)}({', '.join(arguments)})",
            f"-> {results}" if function.result_types else "",
            spell(control) if function.kind == "spirv.func" else "",
            self._attributions("workgroup", function.workgroup),
            self._attributions("private", function.private),
            "kernel" if attributes.pop("gpu.kernel", None) else "",
            _attributes(attributes),
        )
        lines = list(self._blocks(function.body, False))
        lines = [_indented(line, indent) for line in lines] if indent else lines
        return [head + " {", *lines, indent + "}"] if lines else [head]

    def _attributions(self, word: str, values: tuple[Value, ...]) -> str:
        declared = ", ".join(f"{self.names[value]}: {value.type}" for value in values)
        return declared and f"{word}({declared})"

    def _region(self, region: Region, arguments: bool, terminator: bool) -> str:
        lines = list(self._blocks(region, arguments))
        return "\n".join(["{", *(lines if terminator else lines[:-1]), "}"])

    def _blocks(self, region: Region, arguments: bool) -> Iterator[str]:
        for number, block in enumerate(region.blocks):
            if number or (arguments and (block.arguments or not block.ops)):
                declared = ", ".join(f"{self.names[x]}: {x.type}" for x in block.arguments)
                yield f"^bb{number}({declared}):" if declared else f"^bb{number}:"
            for op in block.ops:
                yield _indented(self.operation(op), "  ")

    def _keyword(self, kind: str, parent: str) -> str:
        if kind != "func.func" or self.version >= 15:
            return kind
        # Version 14 lets the dialect be left out only in an op of that dialect.
        return "builtin.func" if self.version == 14 and parent != "module" else "func"

    def name_values(self, function: Function) -> None:
        """Give each value its own name if it has one, and a free number if not."""
        values = list(function.values())
        owners = {value.name: value for value in reversed(values) if _is_name(value.name)}
        numbers = (name for name in map(str, count()) if name not in owners)
        self.names = {
            value: "%" + (value.name if owners.get(value.name) is value else next(numbers))
            for value in values
        }

    def operation(self, op: Operation) -> str:
        """One op of the function whose values were named last."""
        if op.unmodelled:
            raise Unspellable(op.name)
        entry = self.table.ops[op.name]
        for attr in entry.attributes:
            if self.version < attr.since and op[attr.name] != attr.default:
                raise Unspellable(f"{op.name} with '{attr.name}'")
        results = ", ".join([self.names[result] for result in op.results])
        for spelling in entry.spellings:
            if self._fits(spelling, op):
                writer = Writer(op, entry, self.version, self.names, self._region)
                if (self.generic and not spelling.borrowed) or spelling.template is GENERIC:
                    text = writer.generic(self._full_name(op, spelling))
                else:
                    text = writer.follow(spelling)
                return f"{results} = {text}" if results else text
        raise Unspellable(op.name)

    def _full_name(self, op: Operation, spelling: Spelling) -> str:
        if "." in spelling.name:
            return spelling.name
        return f"std.{spelling.name}" if self.version < 15 and op.dialect != "builtin" else op.name

    def _fits(self, spelling: Spelling, op: Operation) -> bool:
        return spelling.since <= self.version <= spelling.until and (
            spelling.when is None or spelling.when(op)
        )


def _indented(text: str, indent: str) -> str:
    return indent + text.replace("\n", "\n" + indent)


def _require_old_vectors(function: Function, version: int) -> None:
    """Version 13 has no scalable axis, and those after it spell only the last one as we do."""
    for type in {value.type for value in function.values()}:
        for part in nested_types(type):
            scalable = isinstance(part, VectorType) and part.scalable
            if scalable and (version < 14 or scalable != (len(shape_of(part)) - 1,)):
                raise Unspellable(str(part))


def _is_name(name: str) -> bool:
    return name.isdigit() or (name != "" and not name[0].isdigit())


def _annotated(texts: list[str], dictionaries: Attribute) -> list[str]:
    """Arguments or results with their attributes, unless a rewrite has changed their number."""
    if not isinstance(dictionaries, tuple) or len(dictionaries) != len(texts):
        return texts
    pairs = zip(texts, dictionaries, strict=True)
    return [f"{text} {spell(entries)}" if entries else text for text, entries in pairs]


def _attributes(attributes: Mapping[str, Attribute]) -> str:
    return f"attributes {spell(attributes)}" if attributes else ""
