"""All the text of a saved notebook, the players' packed data included."""

import base64
import gzip
import json
import re

import nbformat
from browser.jupyter_server import KERNELSPECS, private_environment
from nbclient import NotebookClient


def executed(sources, folder, kernel="cfkernel"):
    """The notebook as `nbconvert --execute` saves it, with its widgets' state."""
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNELSPECS[kernel]})
    client = NotebookClient(notebook, timeout=120, allow_errors=True, resources={"metadata": {"path": str(folder)}})
    return client.execute(env=private_environment(folder))


def unpacked(saved):
    text = json.dumps(saved, ensure_ascii=False)
    packs = (gzip.decompress(base64.b64decode(pack)) for pack in re.findall(r"H4sI[\w+/]+=*", text))
    pictures = map(base64.b64decode, re.findall(r"svg\+xml;base64,([\w+/]+=*)", text))
    return "\n".join([text, *(each.decode() for each in (*packs, *pictures))])
