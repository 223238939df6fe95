"""One protocol for a tool, the built-in rewriter and a callable."""
