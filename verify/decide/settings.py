"""How programs are lowered and decided."""

from dataclasses import field, replace

from verify.dialects.loading import UserModule, table_with
from verify.ir.text.syntax import OpTable
from verify.records import cached_property, frozen
from verify.refinement.refines import Options
from verify.semantics.definition import OpDef

_TRIPS_AT_A_GLANCE, _SECONDS_AT_A_GLANCE = 4, 0.03


@frozen
class Settings:
    """`environment` is a name or an attribute, for a function that has none of its own.

    Without it, only a conversion to SPIR-V is given one, which is `shader`.
    """

    environment: str | None = None
    options: Options = field(default_factory=Options)
    spirv_val: bool = False
    confirm: bool = False
    explain: bool = True  # Whether to spend more runs of the tool on blaming a pass.
    tool: str = ""  # mlir-translate and the runner are looked for beside it.
    dialects: tuple[UserModule, ...] = ()

    @property
    def table(self) -> OpTable[OpDef]:
        """It is not a field, since settings travel to workers and meanings cannot."""
        return table_with(self.dialects)

    @cached_property
    def at_a_glance(self) -> "Settings":
        """Nearly every fault shows in a few trips, and to samples or a solver's first try."""
        trips, seconds = _TRIPS_AT_A_GLANCE, _SECONDS_AT_A_GLANCE
        options = replace(self.options, glance=True, unroll=trips, timeout=seconds)
        return replace(self, options=options)

    def hurried(self, timeout: float) -> "Settings":
        """With that time limit, and without the work that `Options.minimal` adds."""
        return replace(self, options=replace(self.options, timeout=timeout, minimal=False))
