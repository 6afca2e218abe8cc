"""Built-in functions and tags, by topic. Importing this package fills the registry."""

from cfkernel.library import dump, flow, functions, http, locking, objects, output, threads, variables

__all__ = ["dump", "flow", "functions", "http", "locking", "objects", "output", "threads", "variables"]
