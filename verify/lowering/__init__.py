"""The built-in rewriter."""
