"""A notebook that commit f04f2d3 ran and saved: a run with threads, and a search."""

import base64
import gzip
import json
import re
from pathlib import Path

import nbformat
from safety.saved_text import executed

from cfkernel.view import saved

RUN, SEARCH = nbformat.read(Path(__file__).with_name("f04f2d3.ipynb"), 4).cells
CODE = RUN.source.partition("\n")[2]


def texts(cell):
    return [text for output in cell.outputs if (text := output.data["text/plain"])]


def test_its_trace_is_drawn_as_it_was():
    packed = re.search(r'"data": "([^"]+)"', RUN.outputs[-1].data["text/html"])[1]
    trace = json.loads(gzip.decompress(base64.b64decode(packed)))["trace"]
    assert saved.bundle(trace)["text/plain"] == texts(RUN)[-1]


def test_each_replay_line_in_it_gives_the_output_that_was_saved(tmp_path):
    output, table = texts(RUN)
    replays = [(output, re.search(r"%%cfml --schedule \S+", table)[0])]
    replays += re.findall(r"  (\S+ \S+)  (%%cfml --schedule \S+)", texts(SEARCH)[0])
    assert len(replays) == 5
    cells = executed([f"{line}\n{CODE}" for _, line in replays], tmp_path).cells
    assert [texts(cell)[:-1] for cell in cells] == [[output] for output, _ in replays]
