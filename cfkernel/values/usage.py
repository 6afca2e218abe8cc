"""The error for a wrong call of cfkernel itself, as opposed to an error in CFML."""


class UsageError(ValueError):
    """A wrong option, schedule or mock. Its message is for the user."""
