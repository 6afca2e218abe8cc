"""`cfmail` and the tags inside it. A mail goes to the run's outbox, and no further."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from cfkernel.library.dispatch import unsupported
from cfkernel.library.files.entries import kind_of
from cfkernel.library.http import credentials
from cfkernel.library.registry import tag
from cfkernel.library.services.addresses import addresses_in, is_blank
from cfkernel.machine.outbox import Mail, Outbox, Post
from cfkernel.machine.threads import Thread
from cfkernel.machine.waiting import announce
from cfkernel.messages import Words
from cfkernel.runtime.settings import setting
from cfkernel.values.casts import is_simple, parse_number, to_string
from cfkernel.values.containers import Struct, Value, reached_from
from cfkernel.values.dates import DateTime
from cfkernel.values.effects import Reads
from cfkernel.values.errors import CfmlError, Refusal
from cfkernel.values.functions import Frame, Steps

MOST_MAILS = 10_000
_TYPES = ("", "text", "plain", "text/plain", "html", "htm", "text/html")
_PRIORITIES = ("highest", "urgent", "high", "normal", "low", "lowest", "non-urgent")
_RECIPIENTS = ("to", "cc", "bcc")
_LOGIN_ALIASES = {"tls": "useTls", "startTls": "useTls", "ssl": "useSsl", "secure": "useSsl"}


@dataclass(slots=True, eq=False)
class Letter:
    """A mail whose tag is still open. `output_only` is the thread's setting, which does not hold in the body.

    `files` are the attachments that are still to be looked for.
    """

    mail: Mail
    output_only: int
    files: list[str] = field(default_factory=list)

    def attach(self, file: str, name: str = "", *, has_content: bool = False) -> None:
        self.files += [] if has_content else [file]
        name = name or file.replace("\\", "/").rpartition("/")[2]
        self.mail = self.mail._replace(attachments=(*self.mail.attachments, name))


def _keep_secret(thread: Thread, *passwords: Value) -> None:
    assert thread.job.http is not None
    servers = reached_from([setting(thread, "mailServers"), setting(thread, "mails")])
    found = [*passwords, *(each.get("password") for each in servers if type(each) is Struct)]
    credentials.remember(thread.job.http.secrets, (to_string(each) for each in found if is_simple(each)))


def _check_priority(given: str) -> None:
    priority = given.strip().lower()
    if priority not in ("", "none-urgent", *_PRIORITIES) and not 1 <= (parse_number(priority) or 0) < 6:
        rule = f"The value should be an integer between [1-5] or one of the following [{', '.join(_PRIORITIES)}]"
        raise CfmlError(f"Attribute [priority] of the tag [mail] is invalid [{priority}], {rule}")


def _check_type(given: str) -> None:
    if (kind := given.strip().lower()) not in _TYPES:
        message = f"Attribute [type] of tag [mail]  has an invalid value [{kind}]"
        raise CfmlError(
            message, "application", detail=f"Valid values are [plain, text, html] but value is now [{kind}]"
        )


def _post(thread: Thread, frame: Frame, letter: Letter, completed: bool) -> Steps:
    thread.open_tags.pop()
    thread.output_only = letter.output_only
    mail = _with_text(letter.mail, "".join(thread.captures.pop()))
    if not completed:
        return
    while letter.files:
        file = letter.files.pop(0)
        kind = yield from kind_of(thread, file, None)
        if kind is None:
            raise CfmlError(f"Cannot attach file to mail [{file}], the file doesn't exist", "application")
    job = thread.job
    if job.outbox is None:
        job.outbox = Outbox()
    yield from announce(thread, Post(thread.site, job.outbox, None, mail))
    if len(job.outbox.posted) >= MOST_MAILS:
        raise Refusal.worded("refusal.mail.full", "limit", most=f"{MOST_MAILS:,}")
    job.outbox.post(thread, mail)
    thread.progress()
    thread.machine.emit("use", thread, thread.site, job.outbox, None, mail)


def _with_text(mail: Mail, text: str) -> Mail:
    return mail._replace(body="\n".join(filter(None, (mail.body, text.strip()))))


@tag(
    "mail",
    {"type": ("text", "html"), "priority": _PRIORITIES},
    leave=_post,
    aliases={"async": "spoolEnable", **_LOGIN_ALIASES},
    reads=Reads.DEEP,
)
def mail_tag(
    thread: Thread,
    to: Value,
    from_: Value,
    subject: str,
    cc: Value = None,
    bcc: Value = None,
    reply_to: Value = None,
    fail_to: Value = None,
    type: str = "",
    priority: str = "",
    mime_attach: str = "",
    charset: str = "",
    wrap_text: str = "",
    mailer_id: str = "",
    spool_enable: bool = True,
    send_time: DateTime | None = None,
    server: str = "",
    port: int = 25,
    username: str = "",
    password: str = "",
    use_tls: bool = False,
    use_ssl: bool = False,
    timeout: float = 60.0,
    debug: bool = False,
) -> Letter:
    """Puts a mail in the run's outbox or, with `query`, one for each row. Nothing is ever sent."""
    _keep_secret(thread, password, *credentials.url_secrets(server))
    sender = ", ".join(addresses_in("from", from_)[:1])
    recipients = [addresses_in(name, given) for name, given in zip(_RECIPIENTS, (to, cc, bcc), strict=True)]
    addresses_in("replyto", reply_to)
    addresses_in("failto", fail_to)
    _check_type(type)
    _check_priority(priority)
    if not any(recipients):
        raise CfmlError("One of the following attributes must be defined [to, cc, bcc]", "application")
    mail = Mail(sender, recipients[0], recipients[1], recipients[2], " ".join(subject.split()), "", ())
    letter = Letter(mail, thread.output_only)
    if mime_attach:
        letter.attach(mime_attach)
    thread.output_only = 0
    thread.open_tags.append(letter)
    thread.captures.append([])
    return letter


def _open_letter(thread: Thread, complaint: str) -> Letter:
    letter = next((each for each in reversed(thread.open_tags) if isinstance(each, Letter)), None)
    if letter is None:
        raise CfmlError(f"Wrong Context, {complaint}", "application")
    thread.progress()
    return letter


def _with_header(mail: Mail, name: str, value: str) -> Mail:
    if name in _RECIPIENTS:
        more: dict[str, Any] = {name: getattr(mail, name) + addresses_in(name, value)}
        return mail._replace(**more)
    if name in ("from", "replyto", "failto"):
        given = addresses_in(name, value)
        return mail._replace(sender=given[0]) if name == "from" and given else mail
    if name == "priority":
        _check_priority(value)
    return mail._replace(subject=" ".join(value.split())) if name == "subject" else mail


@tag("mailparam", {"disposition": ("attachment", "inline")}, reads=Reads.TEXT)
def mail_param(
    thread: Thread,
    name: str = "",
    value: str = "",
    file: str = "",
    content: Value = None,
    file_name: str = "",
    type: str = "",
    disposition: str = "attachment",
    content_id: str = "",
    remove: bool = False,
) -> None:
    """Adds a header to the `cfmail` that it stands in, or attaches a `file`, or `content` under that name."""
    assert thread.job.http is not None
    credentials.remember(thread.job.http.secrets, credentials.header_secrets(name.strip(), value))
    if disposition.strip().lower() not in ("attachment", "inline"):
        rule = "must be one of the following values [attachment, inline]"
        raise CfmlError(f"For the tag [MailParam], the attribute [disposition] {rule}", "application")
    if content is not None and not file:
        raise CfmlError("Attribute [file] for tag [mailparam] is required", "application")
    if is_blank(file) == is_blank(name):
        fault = "you cannot use the attributes [file] and [name] together"
        fault = fault if file else "one of the attributes [file] or [name] is required"
        raise CfmlError(f"Invalid attribute combination for tag [MailParam], {fault}", "application")
    letter = _open_letter(thread, "tag [MailParam] must be inside a [Mail] tag")
    if remove and file and content is None:
        raise unsupported(Words("feature.with", name="cfmailparam", attribute="remove"))
    if file or name.lower() == "mimeattach":
        letter.attach(file or value, file_name, has_content=content is not None)
    else:
        letter.mail = _with_header(letter.mail, name.lower(), value)


def _end_part(thread: Thread, frame: Frame, letter: Letter, completed: bool) -> Steps:
    letter.mail = _with_text(letter.mail, "".join(thread.captures.pop()))
    yield from ()


@tag("mailpart", {"type": ("text", "html")}, leave=_end_part)
def mail_part(thread: Thread, type: str, charset: str = "", wrap_text: str = "") -> Letter:
    """Adds its body to the `cfmail` that it stands in, as a text or HTML version."""
    letter = _open_letter(thread, "tag MailPart must be inside a Mail tag")
    thread.captures.append([])
    return letter
