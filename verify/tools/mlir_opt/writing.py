"""When a run of the tool is steered by a checked file, and what is then known to write files."""

import re
from collections.abc import Sequence

_SCRIPT = re.compile(r'\btransform\.|"[^"\n]*\\[0-9a-fA-F]{2}[^"\n]*"\s*\(')  # Or an escaped name.
_WRITERS = re.compile(
    r"snapshot-op-locations|gpu-module-to-binary|[\w-]*(?:dump|export|archive)[\w-]*"
)
_NAMES_A_FILE = re.compile(
    r"""(?<![\w-])(?!transform-library-paths)[\w-]*(?:file|filename|paths?|dir|output)["']?\s*="""
)
_APPLIES_A_PASS = re.compile(r"apply_registered_pass[^\n]*")


def has_script(text: str) -> bool:
    """Whether the text may hold a transform script, which can run any pass with any options."""
    return ("transform." in text or "\\" in text) and _SCRIPT.search(text) is not None


def known_writer(flags: Sequence[str], text: str) -> str:
    """The first word, in the flags or in the text's script, that is known to write a file."""
    for words in (*flags, *_APPLIES_A_PASS.findall(text)):
        if found := _WRITERS.search(words) or _NAMES_A_FILE.search(words):
            return found[0].rstrip("=\"' \t")
    return ""
