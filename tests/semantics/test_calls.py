"""Long chains of calls."""

import verify
from verify.semantics import scalars


def chain(length, first="arith.addi %a, %a"):
    text = f"func.func @f0(%a: i8) -> i8 {{\n %r = {first} : i8\n return %r : i8\n}}\n"
    for n in range(1, length):
        text += f"""func.func @f{n}(%a: i8) -> i8 {{
          %c = call @f{n - 1}(%a) : (i8) -> i8
          %r = arith.addi %c, %a : i8
          return %r : i8
        }}\n"""
    return text


def test_a_chain_runs_each_op_a_few_times(monkeypatch):
    applied, apply = [], scalars.apply
    monkeypatch.setattr(scalars, "apply", lambda *given: applied.append(1) or apply(*given))
    assert verify.check(chain(300), chain(300)).counts == {"proved": 300}
    assert len(applied) < 8 * 300


def test_a_change_at_the_far_end_shows_in_every_caller():
    assert verify.check(chain(40), chain(40, "arith.muli %a, %a")).counts == {"refuted": 40}


def test_undefined_behaviour_at_the_far_end_shows_in_every_caller():
    one = "arith.constant 1"
    assert verify.check(chain(40, one), chain(40, "arith.divui %a, %a")).counts == {"refuted": 40}


def test_a_chain_runs_from_its_far_end_too():
    text = "func.func".join(["", *reversed(chain(300).split("func.func")[1:])])
    assert verify.check(text, text).counts == {"proved": 300}
