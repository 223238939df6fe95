"""The prover: its proofs, its models, its limits and its memory."""

import os
import select
import signal
import subprocess
import sys

import pytest

from verify.ir.types import BF16, F32, F64
from verify.solving import prover, solvers
from verify.solving.prover import OutOfTime, Prover, never_for_small_integers
from verify.solving.smtlib import to_query
from verify.terms.floats import Float
from verify.terms.numpy_backend import values_at
from verify.terms.term import ite, variable

each_solver = pytest.mark.parametrize("name", solvers.installed())
X, Y = variable("x", 64), variable("y", 64)
P, Q = variable("p", 128), variable("q", 128)
# Random primes. A solver guesses those with a pattern, such as 2**61 - 1, at once.
SEMIPRIME = 0xC65FC3BB5722C10A91C91C04CA275A67 * 0xFE58301CA56908BAA910FA312FA15C73
FACTORS = (P.zext(256) * Q.zext(256)).eq(SEMIPRIME)
EASY = to_query((X + 5).eq(12))


@pytest.fixture
def asked(monkeypatch):
    """The queries that reach a solver, starting from an empty cache."""
    queries, ask = [], solvers.Solver.ask

    def recording(self, query, seconds):
        queries.append((self.name, seconds))
        return ask(self, query, seconds)

    monkeypatch.setattr(solvers.Solver, "ask", recording)
    monkeypatch.setattr(prover, "_ANSWERS", prover._Answers())
    return queries


@each_solver
def test_a_hard_query_ends_without_an_answer(name):
    with pytest.raises(OutOfTime):
        Prover(0.2, (name,)).solve(FACTORS)
    assert solvers.solver(name).ask(EASY, 30) == [7]


@each_solver
def test_a_solver_that_overruns_is_killed_and_replaced(name, monkeypatch):
    solver = solvers.Solver(name)
    solver.start()
    first = solver._process
    with monkeypatch.context() as patch:
        patch.setattr(solvers, "_GRACE_SECONDS", -599.9)  # The solver's own limit comes too late.
        assert solver.ask(to_query(FACTORS), 600) == "unknown"
    assert first.poll() is not None
    assert solver.ask(EASY, 30) == [7]
    solver.stop()


@each_solver
def test_a_solver_that_died_is_replaced(name):
    solver = solvers.Solver(name)
    solver.start()
    solver._process.kill()
    solver._process.wait()
    assert solver.ask(EASY, 30) == [7]
    solver.stop()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_leaves_the_solver_to_its_parent():
    solver = solvers.solver(solvers.installed()[0])
    solver.start()
    if not (child := os.fork()):
        os._exit(solver._process is not None)
    assert os.waitpid(child, 0)[1] == 0
    assert solver.ask(EASY, 30) == [7]


@each_solver
@pytest.mark.parametrize("seconds", [1e12, float("inf")])
def test_any_time_limit_is_accepted(asked, name, seconds):
    assert Prover(seconds, (name,)).solve((X + 6).eq(12)) == {X: 6}
    assert asked


def test_z3_answers_when_the_first_solver_cannot_start():
    assert Prover(30, ("absent", "z3")).solve((X + 6).eq(12)) == {X: 6}


def test_a_solver_that_cannot_start_is_no_time_out():
    asking = Prover(30, ("absent",))
    with pytest.raises(OutOfTime):
        asking.solve((X + 7).eq(12))
    assert asking.excuse.startswith("the solver absent could not start (ModuleNotFoundError")
    assert "within" not in asking.excuse


@each_solver
def test_a_death_is_named_and_not_remembered(asked, name, monkeypatch):
    exchange = solvers.Solver._exchange

    def killing(self, request, seconds):
        self._process.kill()
        return exchange(self, request, seconds)

    asking = Prover(30, (name,))
    with monkeypatch.context() as patch, pytest.raises(OutOfTime):
        patch.setattr(solvers.Solver, "_exchange", killing)
        asking.solve((X + 8).eq(12))
    assert asking.excuse == f"the solver {name} died (Killed)"
    assert Prover(30, (name,)).solve((X + 8).eq(12)) == {X: 4}


@each_solver
def test_a_solver_works_under_a_lower_limit_of_memory(name):
    script = f"""
import resource
resource.setrlimit(resource.RLIMIT_AS, (2_000_000_000, 2_000_000_000))
from verify.solving.prover import Prover
from verify.terms.term import variable
print(*Prover(60, ("{name}",)).solve((variable("x", 64) + 5).eq(12)).values())"""
    assert subprocess.check_output([sys.executable, "-c", script]) == b"7\n"


def test_a_solver_does_not_outlive_an_owner_that_is_killed():
    """Neither its input nor its own time limit would end it, since it is stopped."""
    script = """
import os, signal
from verify.solving import solvers
solver = solvers.solver(solvers.installed()[0])
solver.start()
solver._process.send_signal(signal.SIGSTOP)
print(solver._process.pid, flush=True)
input()"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as owner:
        solver = os.pidfd_open(int(owner.stdout.readline()))
        owner.kill()
    ended, _, _ = select.select([solver], [], [], 60)
    if not ended:
        signal.pidfd_send_signal(solver, signal.SIGKILL)
    os.close(solver)
    assert ended


def test_an_answer_is_remembered_up_to_renaming(asked):
    counts = []
    for lane in range(8):
        a, b = (variable(f"arg{n}.{lane}", 32) for n in (0, 1))
        assert Prover(30).solve((a + b).eq(8) & (a ^ b).eq(6) & b.eq(3)) == {a: 5, b: 3}
        counts.append(len(asked))
    assert counts[0] == counts[-1] > 0


def test_no_answer_is_remembered_only_for_as_much_time():
    answers = prover._Answers()
    answers.put(b"query", "unknown", 1.0)
    assert answers.get(b"query", 1.0) == "unknown"
    assert answers.get(b"query", 10.0) is None


def test_the_least_recent_answer_is_forgotten(monkeypatch):
    monkeypatch.setattr(prover, "_MAX_ANSWERS", 2)
    answers = prover._Answers()
    for text in "abac":
        if answers.get(text.encode(), 1.0) is None:
            answers.put(text.encode(), "unsat", 1.0)
    assert [answers.get(text.encode(), 1.0) for text in "abc"] == ["unsat", None, "unsat"]


def test_without_time_no_solver_is_asked(asked):
    assert never_for_small_integers(FACTORS, 8)
    assert not never_for_small_integers((X * Y).eq(-15), 8)
    with pytest.raises(OutOfTime):
        Prover(0).solve(FACTORS)
    assert not asked


@each_solver
@pytest.mark.parametrize("operation", ["__mul__", "udiv", "urem", "sdiv", "srem"])
def test_a_difference_on_one_input_is_found_under_an_integer_operation(name, operation):
    x, y = variable("x", 16), variable("y", 16)
    spoiled = ite(x.eq(0x5A17), x + 2, x)
    differ = y.ne(0) & getattr(spoiled, operation)(y).ne(getattr(x, operation)(y))
    assert Prover(60, (name,)).solve(differ)[x] == 0x5A17


@pytest.mark.parametrize("type", [BF16, F32], ids=str)
def test_a_difference_on_one_input_is_found_under_a_float_operation(type):
    x, y = (Float(variable(name, type.width, type), type) for name in "xy")
    differ = ~(x.like(7.0).where(x.eq(1234.0), x) + y).same(x + y)
    assert values_at([differ], Prover(60).solve(differ)) == [1]


def test_merging_floats_does_not_hide_which_nan_they_are():
    x = Float(variable("x", 32, F32), F32)
    quieted = x.like(float("nan")).where(x.is_nan, x)
    differ = (x + 1.0).same(quieted + 1.0) & x.bits.ne(quieted.bits)
    assert values_at([differ], Prover(60).solve(differ)) == [1]


@each_solver
def test_costly_operations_on_equal_operands_need_no_circuit(name):
    x, y = (Float(variable(name, 64, F64), F64) for name in "xy")
    larger, again = y.where(x.lt(y), x), x.where(x.ge(y) | x.is_nan | y.is_nan, y)
    assert Prover(60, (name,)).solve(~(larger / y).fma(x, y).same((again / y).fma(x, y))) is None
    upwards = X.udiv(Y) + X.urem(Y).ne(0).zext(64)
    assert Prover(60, (name,)).solve(Y.ne(0) & X.ne(0) & upwards.ne((X - 1).udiv(Y) + 1)) is None


def test_checking_imports_no_solver():
    script = (
        "import sys, verify.refinement.refines; sys.exit(bool({'z3', 'bitwuzla'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
