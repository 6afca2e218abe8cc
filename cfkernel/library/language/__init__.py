"""Output, errors, variables, objects and tests of type."""
