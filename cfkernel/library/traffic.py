"""Where a request's reply comes from: a recording, a mock or the network."""

from __future__ import annotations

from dataclasses import dataclass, field

from cfkernel.library.mocks import Mocks


@dataclass(eq=False)
class Web:
    mocks: Mocks = field(default_factory=Mocks)
    secrets: set[str] = field(default_factory=set)

    def fork(self) -> Web:
        return Web(self.mocks, set(self.secrets))


class Traffic:
    def __init__(self, web: Web, *, network: bool, replays: str | None) -> None:
        self.web = web
        self.used_network = False
        self.waited_for_network = False

    def file_under(self, schedule: str) -> None:
        pass
