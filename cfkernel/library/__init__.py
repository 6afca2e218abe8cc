"""Built-in functions and tags, by topic. Importing this package fills the registry."""

from cfkernel.library import flow, locking, output, threads, variables

__all__ = ["flow", "locking", "output", "threads", "variables"]
