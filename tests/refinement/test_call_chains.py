"""Long chains of calls."""

import re

import pytest
from support.helpers import decide

import verify
from verify.semantics import scalars


def chain(length, first="arith.addi %a, %a", step="arith.andi %a, %a"):
    text = f"func.func @f0(%a: i8) -> i8 {{\n %r = {first} : i8\n return %r : i8\n}}\n"
    for n in range(1, length):
        text += f"""func.func @f{n}(%a: i8) -> i8 {{
          %b = {step} : i8
          %c = call @f{n - 1}(%b) : (i8) -> i8
          %r = arith.addi %c, %a : i8
          return %r : i8
        }}\n"""
    return text


pytestmark = pytest.mark.filterwarnings("ignore:the target is the source unchanged")


@pytest.mark.parametrize("step", ["arith.xori %a, %a", "arith.muli %a, %a overflow<nsw>"])
def test_a_chain_runs_each_op_a_few_times(monkeypatch, step):
    applied, apply = [], scalars.apply
    monkeypatch.setattr(scalars, "apply", lambda *given: applied.append(1) or apply(*given))
    assert verify.check(chain(100, step=step), chain(100, step=step)).counts == {"proved": 100}
    assert len(applied) < 12 * 100


def test_a_change_at_the_far_end_shows_in_every_caller():
    assert verify.check(chain(40), chain(40, "arith.muli %a, %a")).counts == {"refuted": 40}


def test_undefined_behaviour_at_the_far_end_shows_in_every_caller():
    one = "arith.constant 1"
    assert verify.check(chain(40, one), chain(40, "arith.divui %a, %a")).counts == {"refuted": 40}


def from_the_top(*given, **named):
    return "func.func".join(["", *reversed(chain(*given, **named).split("func.func")[1:])])


def test_a_callee_must_be_right_on_poison_too():
    ignores, passes_on, step = "arith.constant 0", "arith.xori %a, %a", "ub.poison"
    source, target = (from_the_top(20, first, step) for first in (ignores, passes_on))
    source, target = (text.replace("addi %c, %a", "addi %c, %c") for text in (source, target))
    assert decide(source, target).verdict == "refuted"
    assert decide(target, source).verdict == "proved"


def test_a_chain_that_is_always_undefined_proves_nothing():
    text = from_the_top(20, "arith.divui %a, %a", "arith.constant 0")
    assert decide(text, text).verdict == "vacuous"


def test_a_chain_that_must_be_run_whole_is_followed_up_to_a_limit():
    def decided(length):
        text = from_the_top(length, "arith.divui %a, %a")
        return decide(text, text)

    assert decided(500).verdict == "proved"
    assert decided(501).unsupported == ("calls nested over 500 deep",)


def test_a_rewriter_sees_each_function_of_a_chain_a_few_times():
    seen = []

    def spoils_the_last(text):
        seen.append(text.count("func.func"))
        return re.sub(r"(@f98\(%b\).*\n.*)addi", r"\1subi", text)

    counts = verify.check(chain(100), spoils_the_last).counts
    assert counts == {"proved": 99, "refuted": 1}
    assert sum(seen) < 4 * 100


@pytest.mark.parametrize("length", [3, 20])
def test_a_chain_is_judged_under_the_assumptions(length):
    def remainder(op):
        text = from_the_top(length, f"spirv.{op} %a, %three")
        return text.replace("%r = spirv", "%three = spirv.Constant 3 : i8\n %r = spirv")

    source, target = remainder("SRem"), remainder("SMod")  # They differ on negative operands.
    assert decide(source, target).verdict == "refuted"
    assert decide(source, target, assumptions=frozenset()).verdict == "proved"
    assert decide(source, source).assumptions == ()
