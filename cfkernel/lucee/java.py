"""Finds the user's Java."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from cfkernel.lucee.errors import Unavailable
from cfkernel.messages import say

OLDEST = 17
# From this version on, Lucee's `terminate` only interrupts.
WITHOUT_FORCED_STOP = 21


@dataclass(frozen=True, slots=True)
class Java:
    program: str
    version: int

    @property
    def option(self) -> int:
        """The `java` option that makes our machine behave as Lucee does on it."""
        return WITHOUT_FORCED_STOP if self.version >= WITHOUT_FORCED_STOP else OLDEST


def find_java() -> Java:
    """JAVA_HOME's, and otherwise the one on PATH."""
    home = os.environ.get("JAVA_HOME", "").strip().strip('"')
    program = shutil.which("java", path=Path(home, "bin") if home else None)
    if program is None:
        raise _install(say("java.wrong-home", home=home) if home else say("java.none"))
    try:
        banner = subprocess.run(
            [program, "-version"], stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
        ).stderr
    except OSError as error:
        banner = str(error)
    # macOS has a `java` that only says that there is none.
    found = re.search(r' version "(?:1\.)?(\d+)', banner)
    if found is None:
        raise _install(say("java.broken", program=program, said=" ".join(banner.split())))
    if int(found[1]) < OLDEST:
        raise _install(say("java.old", program=program, version=found[1], oldest=OLDEST))
    return Java(program, int(found[1]))


def _install(reason: str) -> Unavailable:
    return Unavailable(f"{reason}\n{say('java.install')}")
