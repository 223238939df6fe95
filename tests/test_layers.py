"""Which modules may import which."""

import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

ROOT = Path(__file__).parents[1]
PACKAGES = ("verify", "strategies", "reports")
GRAPH = grimp.build_graph(*PACKAGES, cache_dir=None)


def imports(importer, imported):
    return GRAPH.direct_import_exists(importer=importer, imported=imported, as_packages=True)


def test_a_folder_imports_only_those_above_it_in_the_manual():
    manual = (ROOT / "docs" / "architecture.md").read_text()
    order = [f"verify.{name}" for name in re.findall(r"(?m)^\| `(\w+)` \|", manual)]
    assert set(order) == {x for x in GRAPH.find_children("verify") if GRAPH.find_children(x)}
    pairs = [(upper, lower) for n, upper in enumerate(order) for lower in order[n + 1 :]]
    assert [pair for pair in pairs if imports(*pair)] == []


def test_the_checker_shares_nothing_with_the_rewriter():
    assert not GRAPH.chain_exists("verify.lowering", "verify.refinement", as_packages=True)


def test_strategies_and_reports_stand_alone():
    assert not imports("strategies", "verify")
    assert not imports("reports", "verify")


def test_no_modules_import_each_other_in_a_circle():
    edges = {module: GRAPH.find_modules_directly_imported_by(module) for module in GRAPH.modules}
    assert len(list(TopologicalSorter(edges).static_order())) == len(edges)


def test_no_class_name_is_used_twice():
    sources = (path.read_text() for name in PACKAGES for path in (ROOT / name).rglob("*.py"))
    names = Counter(name for text in sources for name in re.findall(r"(?m)^class (\w+)", text))
    assert [name for name, count in names.items() if count > 1] == []
