"""Built-in functions and tags, by topic. These register on import, and the others as they are wanted."""

from cfkernel.library.concurrency import locking, threads
from cfkernel.library.http import tag
from cfkernel.library.language import dump, flow, objects, output, variables

__all__ = ["dump", "flow", "locking", "objects", "output", "tag", "threads", "variables"]
