"""The keys that Lucee puts in a new `session`."""

from __future__ import annotations

from hashlib import sha256
from uuid import UUID

from cfkernel.machine.threads import Thread
from cfkernel.values.containers import share
from cfkernel.values.dates import DateTime

APPLICATION_NAME = "cfkernel"
DATED_KEYS = ("TIMECREATED", "LASTVISIT")


def open_session(owner: Thread, salt: str = "") -> None:
    """For a page, a task or a future, before anyone else can see the scope.

    The id follows from the owner's path. So it is the same under every seed and schedule, and uses no random number.
    """
    session = owner.request.scopes["session"]
    if session.has("sessionid"):
        return
    cfid = str(UUID(bytes=sha256(f"{salt}/{owner.path}".encode()).digest()[:16], version=4))
    for key, value in {
        "cfid": cfid,
        "cftoken": "0",
        "urltoken": f"CFID={cfid}&CFTOKEN=0",
        "sessionid": f"{APPLICATION_NAME}_{cfid}_0",
        "timecreated": DateTime(owner.job.date),
        "lastvisit": DateTime(owner.job.date),
    }.items():
        share(value)
        session.set(key, value)
