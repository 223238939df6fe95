"""Ids of findings, which hold across runs and are safe as the name of a folder."""

import re
from hashlib import sha256


def stable_id(stem: str, key: object, longest: int = 40) -> str:
    safe = re.sub(r"[^A-Za-z0-9_-]+", "-", stem)[:longest].strip("-")
    return f"{safe}-{sha256(ascii(key).encode()).hexdigest()[:6]}"
