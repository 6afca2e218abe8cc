"""java.security.MessageDigest."""

from __future__ import annotations

from cfkernel.library.checks import check_size
from cfkernel.library.crypto.digests import digest_name, digest_of
from cfkernel.library.java.contents import SLOTS, Contents
from cfkernel.library.java.methods import JavaObject, Statics, method, unsupported_here
from cfkernel.machine.threads import Thread
from cfkernel.messages import Words
from cfkernel.values.containers import Value
from cfkernel.values.effects import Changes
from cfkernel.values.opaque import Unguarded


class Digest(Contents, JavaObject, Unguarded):
    __slots__ = SLOTS

    package, title = "java.security", "MessageDigest"

    @method("update", "any", changes=Changes.ALL)
    def update(self, thread: Thread, more: Value) -> None:
        if not isinstance(more, bytes):
            raise unsupported_here(Words("feature.java.digest"))
        check_size(len(self.data["input"]) + len(more))
        self.data["input"] += more

    @method("reset", changes=Changes.ALL)
    def reset(self, thread: Thread) -> None:
        self.data["input"] = b""

    @method("digest", "", "any", changes=Changes.ALL)
    def digest(self, thread: Thread, more: Value = b"") -> bytes:
        self.update(thread, more)
        whole, self.data["input"] = self.data["input"], b""
        return digest_of(self.data["algorithm"], whole)


class Digests(Statics):
    __slots__ = ()

    package, title = "java.security", "MessageDigest"

    @method("getInstance", "string")
    def instance(self, thread: Thread, algorithm: str) -> Digest:
        made = Digest.made_by(thread)
        made.data.update(algorithm=digest_name(algorithm), input=b"")
        return made


OFFERED = (Digests,)
