import json

import pytest
from view.runs import LOCKS, trace_of, up_to

from cfkernel.view.widget import RunWidget


@pytest.fixture
def widget():
    widget = RunWidget()
    widget.sent = []
    widget._send = lambda message, buffers=None: widget.sent.append(message["state"].get("batch"))
    yield widget
    widget.close()


def test_each_show_sends_only_the_new_events_in_one_message(widget):
    trace = trace_of(LOCKS)
    widget.show(up_to(trace, trace["events"][4]))
    widget.show(trace)
    first, second = widget.sent
    assert (first["start"], first["events"]) == (0, trace["events"][:5])
    assert (second["start"], second["events"]) == (5, trace["events"][5:])
    assert first["header"]["sources"] == trace["sources"]
    assert "sources" not in second["header"]
    assert second["header"]["state"] == "ended"


def test_nothing_is_sent_unless_something_changed(widget):
    trace = dict(trace_of(LOCKS))
    widget.show(trace)
    widget.show(trace)
    trace["now"] = 9000
    widget.show(trace)
    assert [batch["header"]["now"] for batch in widget.sent] == [trace_of(LOCKS)["now"], 9000]


def test_a_source_that_is_added_in_place_is_sent(widget):
    trace = trace_of(LOCKS) | {"sources": list(trace_of(LOCKS)["sources"])}
    widget.show(trace)
    trace["sources"].append({"name": "earlier", "text": "x = 1;"})
    widget.show(trace)
    assert widget.sent[-1]["header"]["sources"] == trace["sources"]


def test_a_browser_that_missed_a_batch_gets_everything(widget):
    trace = trace_of(LOCKS)
    widget.show(up_to(trace, trace["events"][4]))
    widget.show(trace)
    widget._handle_custom_msg({"type": "resend"}, [])
    batch = widget.sent[-1]
    assert batch == widget.get_state()["batch"]
    assert batch["start"] == 0
    assert batch["header"] | {"events": batch["events"]} == trace


def test_a_closed_widget_leaves_no_player_and_no_events_for_nbconvert_to_save(widget):
    widget.show(trace_of(LOCKS))
    assert len(json.dumps(widget.get_state())) > 50_000
    widget.close()
    assert len(json.dumps({name: getattr(widget, name) for name in widget.keys if name != "layout"})) < 2_000


def test_stop(widget):
    stops = []
    widget.on_stop(lambda: stops.append("stop"))
    widget._handle_custom_msg({"type": "other"}, [])
    widget._handle_custom_msg({"type": "stop"}, [])
    assert stops == ["stop"]


def test_keys_differ(widget):
    assert widget.key != RunWidget().key
