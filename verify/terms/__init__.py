"""Hash-consed terms, their simplifier, and their evaluation by numpy."""

from verify.terms import simplify, term

term.simplify_with(simplify.rewrite)
