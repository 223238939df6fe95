"""Regular expressions that are compiled at their first use, since most texts need few of them."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from verify.records import cached_property


class Regex:
    """As what `re.compile` gives. Each method is the compiled one, so no call is added."""

    def __init__(self, pattern: str, flags: int = 0) -> None:
        self.pattern, self.flags = pattern, flags

    @cached_property
    def match(self) -> Callable[..., re.Match[str] | None]:
        return re.compile(self.pattern, self.flags).match

    @cached_property
    def fullmatch(self) -> Callable[..., re.Match[str] | None]:
        return re.compile(self.pattern, self.flags).fullmatch

    @cached_property
    def search(self) -> Callable[..., re.Match[str] | None]:
        return re.compile(self.pattern, self.flags).search

    @cached_property
    def finditer(self) -> Callable[..., Iterator[re.Match[str]]]:
        return re.compile(self.pattern, self.flags).finditer

    @cached_property
    def findall(self) -> Callable[..., list[Any]]:
        return re.compile(self.pattern, self.flags).findall

    @cached_property
    def sub(self) -> Callable[..., str]:
        return re.compile(self.pattern, self.flags).sub

    @cached_property
    def split(self) -> Callable[..., list[str]]:
        return re.compile(self.pattern, self.flags).split
