"""Input at a limit is read, input past it is refused, and odd input costs no more than its size."""

import sys

import pytest

import verify
from verify.ir.errors import MAX_FILE_BYTES, MAX_LANES, MAX_NESTING


def identity(type="i32", attribute="1", name="f"):
    head = f"func.func @{name}(%a: {type}) -> {type} attributes {{my.note = {attribute}}}"
    return f"{head} {{\n  return %a : {type}\n}}\n"


def chain(first, link, count):
    return first + "\n" + "".join(link.format(n + 1, n) + "\n" for n in range(count))


NESTED = {
    "modules": lambda n: "module {\n" * n + identity() + "}\n" * n,
    "arrays": lambda n: identity(attribute="[" * n + "]" * n),
    "dictionaries": lambda n: identity(attribute="{a = " * n + "1" + "}" * n),
    "types": lambda n: identity("!spirv.array<1 x " * n + "i32" + ">" * n),
    "structs": lambda n: identity("!spirv.struct<(" * n + "i32" + ")>" * n),
    "rank": lambda n: identity("vector<" + "1x" * n + "i32>"),
    "locations": lambda n: identity() + "loc(" + '"a"(' * n + "unknown" + ")" * n + ")",
    "type aliases": lambda n: (
        chain("!t0 = i32", "!t{} = !spirv.array<1 x !t{}>", n) + identity(f"!t{n}")
    ),
    "attribute aliases": lambda n: (
        chain("#a0 = 1", "#a{} = [#a{}]", n) + identity(attribute=f"#a{n}")
    ),
}


def only_result(*arguments):
    [result] = verify.check(*arguments).results
    return result


def assert_refused(source):
    result = only_result(source)
    assert result["verdict"] == "error"
    assert "past the limit" in result["reason"]
    assert len(result["reason"]) < 300


@pytest.mark.parametrize("kind", NESTED)
def test_nesting(kind):
    text = NESTED[kind](MAX_NESTING)
    assert only_result(text, text)["verdict"] == "proved"
    assert only_result(text, lambda text: text)["verdict"] == "proved"
    assert_refused(NESTED[kind](MAX_NESTING + 10))
    assert_refused(NESTED[kind](50_000))


def test_lanes():
    text = identity(f"vector<{MAX_LANES}xi1>")
    assert verify.lower(text, lambda text: text).count(str(MAX_LANES)) == 3
    for shape in (MAX_LANES + 1, 10**9, 10**18, "256x257"):
        assert_refused(identity(f"vector<{shape}xf32>"))


def test_file_size(tmp_path):
    path = tmp_path / "large.mlir"
    path.write_text(identity().ljust(MAX_FILE_BYTES + 1))
    assert_refused(path)


@pytest.mark.parametrize(
    "text",
    [
        chain("#a0 = 1", "#a{0} = [#a{1}, #a{1}]", 100),
        chain("#a0 = 1", "#a{0} = #spirv.x<#a{1}, #a{1}>", 100),
        chain("!t0 = i8", "!t{0} = !spirv.struct<(!t{1}, !t{1})>", 60),
        chain("!t0 = i8", "!t{0} = (!t{1}) -> (!t{1})", 100),
        "func.func @f() {\n %r:1000000000 = my.op\n return\n}",
    ],
    ids=["arrays", "opaque", "structs", "functions", "results"],
)
def test_a_short_text_cannot_stand_for_a_huge_one(text):
    assert_refused(text)


def test_debug_information_may_share_much():
    text = chain("#a0 = 1", "#a{0} = #llvm.di<#a{1}, #a{1}>", 100) + identity(attribute="#a100")
    assert only_result(text, lambda text: text)["verdict"] == "proved"


def calls_to_check(text):
    count = 0

    def count_call(*_):
        nonlocal count
        count += 1

    sys.setprofile(count_call)
    try:
        verify.check(text, lambda text: text)
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize(
    "item",
    [
        identity(name="f{n}").replace("{my.note = 1} {", "{{}} {{").replace("}\n", "}}\n"),
        "#l{n} = loc(unknown)\nmemref.global @g{n} : memref<i8>\n"
        "func.func @f{n}() {{\n my.use @g{n} loc(#l{n})\n return\n}}\n",
        "func.func @f{n}() {{\n %0 = \n",
    ],
    ids=["plain", "aliases and globals", "broken"],
)
def test_ten_times_the_functions_are_ten_times_the_work(item):
    small, large = ("".join(item.format(n=n) for n in range(count)) for count in (20, 200))
    calls_to_check(small)
    assert calls_to_check(large) < 12 * calls_to_check(small)
