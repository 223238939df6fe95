"""Hash-consed terms, their simplifier, and their evaluation by numpy."""
