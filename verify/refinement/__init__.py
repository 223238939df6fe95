"""Whether a target refines its source: signatures, assumptions, questions and witnesses."""
