"""The operating system's reasons for failing with a file."""

from errno import errorcode

from cfkernel.messages import catalogue, language


def reason_of(error: OSError) -> str:
    """In English, and for a rare fault, these are the system's own words."""
    own = error.strerror or str(error)
    return own if language() == "en" else catalogue("usage").get(f"system.{errorcode.get(error.errno or 0)}", own)
