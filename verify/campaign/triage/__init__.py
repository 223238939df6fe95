"""From failures to causes: reducing, blaming and grouping."""
