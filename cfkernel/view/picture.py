"""A run's timeline as a still SVG picture, for notebooks in which scripts do not run."""

from dataclasses import dataclass, field
from html import escape

from cfkernel.messages import say
from cfkernel.view.summary import Json, Summary, shown_name
from cfkernel.view.wording import duration, one_line, phrase_text, value_text

MOST_LANES = 12
_WIDTH, _LEFT, _RIGHT, _TOP, _LANE = 860, 130, 30, 40, 36
_PENDING_ROOM = 180
_CHARACTER_WIDTH = 7.5
_LEAST_TIMED_RUN_MS = 10
_COLOURS = ["#0b63c5", "#ad4700", "#0a7a55", "#8b3fc7", "#b8236b", "#00748a", "#7d6400", "#4b53d0"]
_ACCESSES = {"read": "read", "inspect": "read", "write": "write", "mutate": "write"}
_PAGE_COLOUR = "#4a5a70"
# The picture has a background of its own, since it cannot see the notebook's theme.
_STYLE = (
    "text{font:14px system-ui,sans-serif;fill:#17212f}.name{font-weight:700;font-size:16px;fill:currentColor}"
    ".run{fill:currentColor;opacity:.3}.wait{fill:none;stroke:currentColor;stroke-dasharray:4 3}"
    ".read,.write{stroke:currentColor;stroke-width:2;fill:#fff}.write{fill:currentColor}.write+.value{fill:#fff}"
    ".value{text-anchor:middle;font-weight:700}.arrow{stroke:#17212f;marker-end:url(#tip)}"
    ".fail{stroke:#c21f30;stroke-width:4}"
)


@dataclass
class _Lane:
    y: int
    # Each step at which the thread began to run (None) or to wait.
    turns: list[tuple[int, Json | None]] = field(default_factory=list)
    end: int | None = None
    accesses: list[int] = field(default_factory=list)


def _access(event: Json) -> str | None:
    return _ACCESSES.get(event["kind"]) or event.get("args", {}).get("access")


def picture(trace: Json, summary: Summary) -> str:
    return _Picture(trace, summary).svg()


class _Picture:
    def __init__(self, trace: Json, summary: Summary) -> None:
        self.events: list[Json] = trace["events"]
        self.summary = summary
        self.threads = summary.most_telling(MOST_LANES)
        self.lanes = {thread["id"]: _Lane(_TOP + _LANE * row + _LANE // 2) for row, thread in enumerate(self.threads)}
        self.timed = summary.now >= _LEAST_TIMED_RUN_MS
        pending = any(thread.get("wait") for thread in self.threads)
        self.room = _WIDTH - _LEFT - _RIGHT - (_PENDING_ROOM if pending else 0)
        for step, event in enumerate(self.events):
            self._note(step, event)

    def _note(self, step: int, event: Json) -> None:
        if _access(event) and event["by"] in self.lanes:
            self.lanes[event["by"]].accesses.append(step)
        for kind, target, *rest in event.get("changes", ()):
            if kind == "thread" and (lane := self.lanes.get(target)):
                fields = rest[0]
                if fields.get("ended") is not None:
                    lane.end = step if lane.end is None else lane.end
                if not lane.turns or fields.get("wait", lane.turns[-1][1]) != lane.turns[-1][1]:
                    lane.turns.append((step, fields.get("wait")))

    def _x(self, step: int | None) -> int:
        if step is None:
            return _WIDTH - _RIGHT
        share = self.events[step]["at"] / self.summary.now if self.timed else step / max(len(self.events) - 1, 1)
        return round(_LEFT + share * self.room)

    def svg(self) -> str:
        height = _TOP + _LANE * len(self.lanes) + 10
        if self.timed:
            axis = f"{say('timeline.time')}: {duration(0)} \u2192 {duration(self.summary.now)}"
        else:
            axis = f"{say('timeline.steps')}: 1 \u2192 {len(self.events):,}"
        key = f"\u25cb {say('timeline.key.read')} \u2003\u25cf {say('timeline.key.write')}"
        return "".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" width="{_WIDTH}">',
                f"<title>{escape(say('timeline.label'))}</title><style>{_STYLE}</style>",
                '<marker id="tip" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" orient="auto">',
                '<path d="M0 0 8 4 0 8z"/></marker><rect width="100%" height="100%" rx="10" fill="#f4f6fa"/>',
                f'<text x="{_LEFT}" y="25">{escape(axis)}</text>',
                f'<text x="{_WIDTH - _RIGHT}" y="25" text-anchor="end">{escape(key)}</text>',
                *(self._lane(thread, row) for row, thread in enumerate(self.threads)),
                *self._arrows(),
                "</svg>",
            ]
        )

    def _lane(self, thread: Json, row: int) -> str:
        lane = self.lanes[thread["id"]]
        colour = _PAGE_COLOUR if thread["role"] == "page" else _COLOURS[(row - 1) % len(_COLOURS)]
        parts = [f'<text class="name" x="14" y="{lane.y + 5}">{escape(one_line(shown_name(thread), 11))}</text>']
        parts += self._spans(lane)
        parts += self._marks(lane)
        if thread.get("error") and lane.end is not None:
            parts.append(f'<path class="fail" d="M{self._x(lane.end) - 7} {lane.y - 7}l14 14m0-14l-14 14"/>')
        return f'<g color="{colour}">{"".join(parts)}</g>'

    def _spans(self, lane: _Lane) -> list[str]:
        parts = []
        ends = [step for step, _ in lane.turns[1:]] + [lane.end]
        left = self._x(lane.turns[0][0])
        for (start, wait), end in zip(lane.turns, ends, strict=True):
            width = self._x(end) - left
            # A span too thin to see joins the next, which bounds the picture's size.
            if width < 4 and end != lane.end:
                continue
            kind = "wait" if wait and wait["kind"] != "spin" else "run"
            parts.append(f'<rect class="{kind}" x="{left}" y="{lane.y - 11}" width="{max(width, 4)}" height="22"/>')
            if wait and (room := int((width - 16) / _CHARACTER_WIDTH)) >= 7:
                label = one_line(self._wait_label(wait, self.events[start]["at"]), room)
                parts.append(f'<text x="{left + 12}" y="{lane.y + 5}">{escape(label)}</text>')
            left += width
        return parts

    def _wait_label(self, wait: Json, began: float) -> str:
        if "says" in wait:
            return phrase_text(wait.get("label") or wait["says"], self.summary)
        return say(
            f"timeline.{wait['kind']}",
            time=duration((wait.get("until") or began) - began),
            thread=self.summary.thread_name(wait.get("thread", "")),
            lock=self.summary.lock_name(wait.get("lock", "")),
            url=wait.get("url"),
            name=wait.get("name"),
        )

    def _marks(self, lane: _Lane) -> list[str]:
        roomy = not self.timed and self.room / len(self.events) >= 22
        parts = []
        for step in {self._x(step) // 10: step for step in lane.accesses}.values():
            event, x = self.events[step], self._x(step)
            parts.append(f'<circle class="{_access(event)}" cx="{x}" cy="{lane.y}" r="{11 if roomy else 4}"/>')
            value = event["args"].get("value")
            if roomy and isinstance(value, int | float) and len(text := value_text(value, self.summary)) <= 2:
                parts.append(f'<text class="value" x="{x}" y="{lane.y + 5}">{text}</text>')
        return parts

    def _arrows(self) -> list[str]:
        arrows: dict[str, None] = {}
        releases: dict[tuple[str, str], int] = {}
        for step, event in enumerate(self.events):
            args, by = event.get("args", {}), event["by"]
            match event["kind"]:
                case "spawn":
                    tail, start, head = by, step, args["thread"]
                case "joined" if args["thread"] in self.lanes:
                    tail, start, head = args["thread"], self.lanes[args["thread"]].end or step, by
                case "unlock" if "lock" in args:
                    releases[args["lock"], by] = step
                    continue
                case "lock" if args.get("from"):
                    tail, start, head = args["from"], releases.get((args["lock"], args["from"]), step), by
                case _:
                    continue
            if tail in self.lanes and head in self.lanes and tail != head and len(arrows) < 3 * MOST_LANES:
                edge = 11 if self.lanes[head].y > self.lanes[tail].y else -11
                path = f"M{self._x(start)} {self.lanes[tail].y + edge}L{self._x(step)} {self.lanes[head].y - edge}"
                arrows[f'<path class="arrow" d="{path}"/>'] = None
        return list(arrows)
