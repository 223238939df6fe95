"""What is said of one function; docs/semantics.md gives what each verdict promises."""

from enum import StrEnum, auto


class Verdict(StrEnum):
    PROVED = auto()
    TESTED = auto()
    REFUTED = auto()
    CRASH = auto()
    INVALID = auto()
    DECLINED = auto()
    UNSUPPORTED = auto()
    VACUOUS = auto()
    ERROR = auto()

    @property
    def is_decided(self) -> bool:
        """Whether it says that the rewriter was right, or that it was wrong."""
        return self in PASSING or self in FINDINGS

    def __repr__(self) -> str:
        """That of its string, since stored ids are digests of a `repr`."""
        return repr(self.value)


PASSING = (Verdict.PROVED, Verdict.TESTED)

FINDINGS = (Verdict.REFUTED, Verdict.CRASH, Verdict.INVALID)
"""The verdicts that are bugs, worst first."""
