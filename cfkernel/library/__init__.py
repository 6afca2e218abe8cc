"""Built-in functions and tags, by topic. These register on import, and those in `functions` as they are wanted."""

from cfkernel.library import dump, flow, http, locking, objects, output, threads, variables

__all__ = ["dump", "flow", "http", "locking", "objects", "output", "threads", "variables"]
