"""Reading a file: its aliases, its modules, and what stands in them."""

import re
from dataclasses import replace

from verify.faults import closest
from verify.ir.attributes import Attribute, Opaque
from verify.ir.errors import MAX_FILE_BYTES, Source, too_large
from verify.ir.program import Function, Item, Module, Operation, Region, Verbatim
from verify.ir.text.boundaries import (
    FUNCTION_KINDS,
    MODULE_KINDS,
    holds_function,
    skip_statement,
    skip_token,
)
from verify.ir.text.cursor import STRING, WORD
from verify.ir.text.function_rules import stand_in
from verify.ir.text.module_rules import checked_together
from verify.ir.text.read_functions import FunctionReader
from verify.ir.text.read_values import SSA_NAME
from verify.ir.text.regex import Regex
from verify.ir.text.symbols import symbol_defined, symbols_in
from verify.ir.text.syntax import OpSyntax, OpTable

_ALIAS = Regex(r"[#!][\w$.-]++(?=\s*=)", re.ASCII)
_HEAD = Regex(rf"{STRING.pattern}|{WORD.pattern}", re.ASCII)
_SIGNATURE = Regex(rf"\s*+(?:\w++\s++)?@(?:[\w$.]++|{STRING.pattern})\s*+\(")
_BODY = Regex(r"\{\s*+[%^]|[rR]eturn")
_MODULE_LINE = Regex(r".{1,2000}(?= \{\n)")
_CLAUSE = Regex(r"[a-z]\w*+(?=\()", re.ASCII)
_DICTIONARY = Regex(r"\{\s*+[\w$.]++\s*+[=,}]", re.ASCII)
_LONE_RETURN = Regex(r"\r(?!\n)")

_known_heads: dict[str, Module] = {}


def read(source: Source | str, table: OpTable[OpSyntax]) -> Module:
    """Raises `ReadError` for a fault outside any function. One inside is kept in its `error`."""
    source = Source(source) if isinstance(source, str) else source
    if len(source.text) > MAX_FILE_BYTES:
        raise too_large(source.name)
    if "\r" in source.text:  # It ends a comment, as a line feed does.
        source = replace(source, text=_LONE_RETURN.sub("\n", source.text))
    return _FileReader(source, table).file()


class _FileReader(FunctionReader):
    def file(self) -> Module:
        self._alias_texts: dict[str, str] = {}
        items = self._items()
        if not self.finished:
            raise self.expected("a function or a module")
        only = items[0] if len(items) == 1 else None
        module = only if isinstance(only, Module) and only.kind == "module" else Module(items)
        return replace(module, aliases=self._alias_texts) if self._alias_texts else module

    def _items(self) -> tuple[Item, ...]:
        items: list[Item] = []
        names: set[str] = set()
        while self.text[self.at : self.at + 1] not in ("", "}"):
            item = self._item()
            if isinstance(item, Function):
                if item.name in names and item.error is None:
                    error = self.fail(f"redefinition of @{item.name}", item.span[0])
                    item = replace(item, error=error)
                names.add(item.name)
            if item is not None:
                items.append(item)
        return checked_together(items, self.source, self.table)

    def _item(self) -> Item | None:
        start, head = self.at, (self.peek(_HEAD) or "").strip('"')
        if head in FUNCTION_KINDS:
            return self.function(FUNCTION_KINDS[head])
        if head in MODULE_KINDS:
            read = self._generic_module if self.sees('"') else self._custom_module
            return read(MODULE_KINDS[head])
        if alias := self.take(_ALIAS):
            self.expect("=")
            if alias[0] == "!":
                self.accept_word("type")
            self.define_alias(alias, self.type if alias[0] == "!" else self.attribute, start)
            self._alias_texts[alias] = self.text[start : self.end]
        elif self.sees("{-#"):  # Resources, which only unmodelled attributes refer to.
            self.skip_brackets()
        elif self._is_declaration(head):
            return self._declaration()
        else:
            return self._other(head)
        return None

    def _is_declaration(self, head: str) -> bool:
        """Whether it is an op of the table that needs nothing of a function around it."""
        forms = self.table.readings.get(head, ())
        return any(entry.operands == entry.results == 0 for entry, _ in forms)

    def _declaration(self) -> Operation | Verbatim:
        start, self.scope = self.at, {}
        op = self.operation()
        unmodelled = (inner.unmodelled for inner in Region.of((), [op]).walk())
        name = next(filter(None, unmodelled), None)
        return self._verbatim(name, start) if name else op

    def _verbatim(self, name: str, start: int) -> Verbatim:
        text = self.text[start : self.end]
        return Verbatim(text, name, symbol_defined(text), tuple(symbols_in(text)))

    def _other(self, head: str) -> Function | Module | Verbatim:
        """An op without a model. One that is or holds a function must not pass unseen."""
        start = self.at
        if has_signature := _SIGNATURE.match(self.text, start + len(head)):
            close = closest(head[:40], FUNCTION_KINDS, 0.8 if "." in head else 0.5)
            if close:
                error = self.fail(f"unknown op '{head}' (did you mean {close}?)")
                return self.broken_function(start, error)
        if not (self.take(_HEAD) if "." in head else self.take(SSA_NAME)):
            raise self.expected("a function or a module")
        skip_statement(self)
        text = self.text[start : self.end]
        is_callable = "func" in head or (has_signature and not head.startswith("transform."))
        if not ((is_callable and _BODY.search(text)) or holds_function(text)):
            return self._verbatim(head, start)
        end = self.end
        if head and not is_callable and (container := self._container(head, start, end)):
            return container
        self.move(end)
        body = Region.of((), [stand_in(head or "an op around a function")])
        return Function(symbol_defined(text), body, (), verbatim=text, span=(start, self.end))

    def _container(self, head: str, start: int, end: int) -> Module | None:
        """An unknown op with functions in one region, which has no arguments."""
        self.move(start)
        self.take(_HEAD)
        attributes, depth = self._attributes_until(end), self.depth
        if self.accept("("):
            self._attributes_until(end)
        if not self.sees("{"):
            return None
        self.open("{")
        before = self.text[start : self.end]
        items = None if self.sees("^") else self._items()
        self.depth, closer = depth, self.at
        if items and self.has_lost_track and not (closer < end and self.sees("}")):
            return Module(items, attributes, head, symbol_defined(before), around=(before, "}"))
        if items is None or holds_function(self.text[closer:end]):
            return None
        attributes |= self._attributes_until(end)
        name = str(attributes.pop("sym_name", "")) or symbol_defined(before)
        return Module(items, attributes, head, name, around=(before, self.text[closer:end]))

    def _attributes_until(self, end: int) -> dict[str, Attribute]:
        """Of an unknown op, up to a bracket with functions: dictionaries, and `word(attribute)`."""
        found: dict[str, Attribute] = {}
        while self.at < end:
            before, start, word = self.end, self.at, self.peek(_CLAUSE)
            if word:
                self.take(WORD)
            skip_token(self)
            text, after = self.text[start : self.end], self.end
            if holds_function(text):
                self.move(before)
                break
            if word or _DICTIONARY.match(text):
                self.move(start)
                found |= self._clause(word, text)
                self.move(after)
        return found

    def _clause(self, word: str | None, text: str) -> dict[str, Attribute]:
        if not word:
            return self.dictionary()
        self.take(WORD)
        self.expect("(")
        return {word: self.attribute() if self.sees("#") else Opaque(text[len(word) + 1 : -1])}

    def _generic_module(self, kind: str) -> Module:
        attributes = self.generic_head()
        self.block_arguments()
        items = self._items()
        if not self._is_cut_short:
            attributes |= self.generic_tail()
        name, header = str(attributes.pop("sym_name", "")), ""
        if kind == "spirv.module":
            models = [attributes.pop(key, None) for key in ("addressing_model", "memory_model")]
            header = " ".join(getattr(model, "body", None) or "" for model in models).strip()
            header = header or "Logical GLSL450"
            if vce := attributes.pop("vce_triple", None):
                header += f" requires {vce}"
        return Module(items, attributes, kind, name, header)

    def _custom_module(self, kind: str) -> Module:
        head = self.recall(_MODULE_LINE, _known_heads, lambda: self._module_head(kind))
        self.open("{")
        items = self._items()
        if not self._is_cut_short:
            self.close("}")
            self.skip_location()
        return Module(items, dict(head.attributes), kind, head.name, head.header)

    def _module_head(self, kind: str) -> Module:
        """Up to its brace, and so without items."""
        self.take(WORD)
        name, start = self.symbol() if self.sees("@") else "", self.at
        while kind != "module" and not (self.sees("{") or self.peek(WORD) == "attributes"):
            if self.sees(("<", "[")):
                self.skip_brackets()
            elif self.sees("#"):
                self.attribute()
            else:
                self.need(WORD, "'{'")
        header = self.text[start : self.end].replace("#spv.", "#spirv.")
        attributes = self.dictionary() if self.accept_word("attributes") else {}
        return Module((), attributes, kind, name, header)

    @property
    def _is_cut_short(self) -> bool:
        return self.has_lost_track and self.finished
