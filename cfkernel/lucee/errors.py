from cfkernel.values.usage import UsageError


class Unavailable(UsageError):  # noqa: N818
    """Lucee cannot be fetched or started. The message says what to do."""
