"""Which pass answers for which change."""

from support.command_line import function
from support.logs import AFTER, BEFORE, TO_SPIRV, WHOLE, checked, dump, log_of, module, steps

ADD, SUB = function("f", "addi"), function("f", "subi")
SWAPPED = ADD.replace("%a, %b", "%b, %a")
CALLING = function("h").replace("@h", "private @h") + (
    "func.func @f(%a: i32) -> i32 {\n  %k = arith.constant 3 : i32\n"
    "  %r = func.call @h(%a, %k) : (i32, i32) -> i32\n  return %r : i32\n}\n"
)


def test_a_chain_with_a_gap_is_not_proved():
    unknown = ADD.replace("arith.addi", "my.add")
    texts = {"a": ADD, "b": SWAPPED, "into": unknown, "back": SUB}
    report = checked("".join(dump(name, text) for name, text in texts.items()))
    assert (report.counts, report.document["unchecked"]) == ({"proved": 1, "unsupported": 2}, 2)
    assert (report.exit_status(), report.exit_status(require_proof=True)) == (0, 3)
    for format in ("text", "html", "markdown"):
        shown = report.render(format)
        assert "2 of 3 steps not checked" in shown
        assert "into" in shown


def test_the_passes_at_the_ends_of_a_log_are_warned_of():
    for moment, said in (("After", "starts after a,"), ("Before", "ends before b,")):
        report = checked(dump("a", ADD, moment) + dump("b", SWAPPED, moment))
        assert [said in each for each in report.document["warnings"]] == [True]
    assert checked(dump("a", ADD, "Before") + dump("a", SWAPPED)).document["warnings"] == []


def test_a_change_that_no_dump_accounts_for_is_blamed_on_no_pass():
    log = dump("a", ADD, "Before") + dump("a", ADD) + dump("b", SUB, "Before") + dump("b", SUB)
    assert steps(log) == [("f", "(not shown)", "unsupported")]


def test_a_pass_that_fails_is_declined():
    log = log_of(function("f", type="i128"), *TO_SPIRV, AFTER)
    [result] = checked(log).results
    assert (result["pass"], result["verdict"]) == ("convert-arith-to-spirv", "declined")
    assert "failed to legalize" in result["reason"]


def test_a_pass_whose_output_breaks_the_verifier_is_invalid():
    failed = dump("b", ADD.replace("%b: i32", "%b: i8")).replace("Pass", "Pass Failed")
    log = dump("a", ADD) + "x:1:1: error: 'arith.addi' op requires the same type\n" + failed
    assert steps(log) == [("f", "b", "invalid")]


def test_a_pass_that_dies_is_a_crash():
    log = dump("a", ADD, "Before") + dump("a", ADD) + dump("b", ADD, "Before")
    assert steps(log) == [("f", "b", "unsupported")]
    assert steps(log + "LLVM ERROR: no\nStack dump:\n0. x\n") == [("f", "b", "crash")]
    assert steps(dump("a", ADD) * 2 + "Stack dump:\n") == [("", "(not shown)", "crash")]


def test_a_removed_function_is_a_gap_unless_it_is_private():
    private = function("h").replace("@h", "private @h")
    assert steps(dump("a", module(ADD, private)) + dump("b", module())) == [("f", "b", "vacuous")]
    full, empty = (module(*items, head="gpu.module @k") for items in ([ADD], []))
    log = dump("a", module(full)) + dump("b", empty) + dump("c", module(empty))
    assert steps(log) == [("f", "b", "vacuous")]


def test_a_private_function_is_judged_through_its_callers():
    assert steps(log_of(CALLING, "--sccp", BEFORE, AFTER)) == [("f", "sccp", "proved")]
    wrong = CALLING.replace("addi", "subi")
    assert steps(dump("a", module(CALLING)) + dump("b", module(wrong))) == [("f", "b", "refuted")]


def test_a_dump_of_a_function_alone_keeps_the_module_that_was_dumped_before():
    caller = CALLING[CALLING.index("func.func @f") :].replace("3 : i32", "4 : i32")
    log = dump("a", module(CALLING)) + dump("b", caller)
    log += dump("c", module(CALLING.replace("3 : i32", "4 : i32")))
    assert steps(log) == [("f", "b", "refuted")]


def test_the_chain_goes_on_with_the_spirv_copy():
    def spirv(op):
        return module(
            'spirv.func @f(%a: i32, %b: i32) -> i32 "None" {\n'
            f"  %r = spirv.{op} %a, %b : i32\n  spirv.ReturnValue %r : i32\n}}\n",
            head="spirv.module @__spv__k Logical GLSL450",
        )

    kept = module(ADD, head="gpu.module @k")
    texts = [kept, kept + spirv("IAdd"), spirv("IAdd")]
    log = "".join(dump(f"p{n}", module(text)) for n, text in enumerate(texts))
    assert steps(log + dump("p3", spirv("ISub"))) == [("f", "p1", "proved"), ("f", "p3", "refuted")]


def test_functions_of_one_name_in_two_modules_are_kept_apart():
    twice = ADD.replace("%a, %b", "%a, %a").replace("addi", "subi")
    text = module(twice, head="module @x") + module(twice.replace("subi", "ori"), head="module @y")
    passes = "--pass-pipeline=builtin.module(builtin.module(func.func(cse,canonicalize)))"
    both = [("f", "canonicalize", "proved")] * 2
    assert steps(log_of(text, passes, AFTER, *WHOLE)) == both
    assert steps(log_of(text, passes, BEFORE, AFTER, WHOLE[1])).count(both[0]) == 2
    log = dump("a", module(text)) + dump("b", ADD) + dump("c", module(text.replace("ori", "xori")))
    assert {verdict for *_, verdict in steps(log)} == {"unsupported"}


def test_the_chunks_of_a_split_file_are_not_compared_with_each_other():
    assert steps(dump("a", module(ADD)) + "// -----\n" + dump("a", module(SUB))) == []
    flags = "--split-input-file", "--cse", "--canonicalize", AFTER
    unmarked, marked = (
        log_of(f"{ADD}// -----\n{SUB}", *flags, *more).replace("// -----\n", "")
        for more in ((), (BEFORE,))
    )
    assert checked(marked).findings == []
    assert "a second time" in checked(unmarked).document["warnings"][-1]


def test_a_compiler_may_change_a_signature_outside_spirv():
    fewer = "func.func @f(%a: i32) -> i32 {\n  return %a : i32\n}\n"
    assert steps(dump("a", ADD) + dump("b", fewer)) == [("f", "b", "unsupported")]


def test_functions_of_which_nothing_is_known_take_a_few_lines():
    def state(n):
        hosts = (f"my.func @h{k}() {{\n  my.op {n}\n  return\n}}\n" for k in range(30))
        return module(*hosts, (ADD, SWAPPED)[n > 18])

    report = checked("".join(dump(f"p{n}", state(n)) for n in range(20)))
    assert report.counts == {"unsupported": 30 * 19, "proved": 1}
    assert len(str(report).splitlines()) < 20
    assert "30 functions, 570 steps" in str(report)
