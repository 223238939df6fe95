"""What must stay the same for a campaign's counts and findings to add up."""

from typing import Any

from reports.store import StoreError
from verify.decide.settings import Settings
from verify.ir.text.syntax import NEWEST
from verify.refinement.assumptions import ASSUMPTIONS
from verify.rewriters.protocol import Rewriter

# What a campaign could be told of, if its settings do not say.
_FIRST_NEWEST = 22
_FIRST_ASSUMPTIONS = (
    "index-in-range index-fits clean-arguments overflow-is-poison math-domain excess-precision "
    "zero-sign reduction-order fused-fma core-remainder"
)


def identity(rewriter: Rewriter, settings: Settings) -> dict[str, Any]:
    return {
        "tool": rewriter.name,
        "version": rewriter.version,
        "passes": rewriter.passes,
        "assumptions": sorted(settings.options.assumptions),
        "offered": {"version": NEWEST, "assumptions": sorted(ASSUMPTIONS)},
    }


def require_same(earlier: dict[str, Any], now: dict[str, Any]) -> None:
    """Versions and assumptions that the earlier run did not know of make no difference."""
    offered = earlier.get("offered", {})
    known = offered.get("assumptions", _FIRST_ASSUMPTIONS.split())
    as_then = {
        "tool": now["tool"],
        "version": min(now["version"], offered.get("version", _FIRST_NEWEST)),
        "passes": now["passes"],
        "assumptions": [name for name in now["assumptions"] if name in known],
    }
    for key, value in as_then.items():
        if earlier.get(key) not in (value, now[key]):
            raise StoreError(
                f"that folder's campaign has other settings ({key}: {earlier.get(key) or 'none'}); "
                "resume it with those, or use another --out"
            )
