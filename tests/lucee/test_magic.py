"""`%%lucee` in a real kernel."""

import time

import psutil
import pytest

from cfkernel.lucee.engine import no_progress
from cfkernel.lucee.jars import JARS, ensure_jars

from ..jupyter.client import notebook_on


def jvms(notebook):
    return [each for each in psutil.Process(notebook.manager.provisioner.pid).children(True) if "java" in each.name()]


def drawn(cell):
    return "\n".join(message["content"].get("data", {}).get("text/plain", "") for message in cell.messages)


def ends(process):
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


def test_without_java_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with notebook_on("cfkernel", tmp_path) as notebook:
        assert "Install a Java runtime" in notebook.run("%%lucee\necho(1);").report
        assert "--runs is a number" in notebook.run("%%lucee --runs 0\necho(1);").report
        assert notebook.run("1 + 1").text == "2"


@pytest.mark.lucee
def test_from_an_empty_cache_to_a_killed_kernel(tmp_path, monkeypatch, web):
    web.files |= {f"/{jar.path}": path.read_bytes() for jar, path in zip(JARS, ensure_jars(no_progress), strict=True)}
    monkeypatch.setenv("CFKERNEL_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("CFKERNEL_MAVEN_URL", web.url)
    with notebook_on("cfkernel", tmp_path) as notebook:
        notebook.run("total = 5;")
        assert (web.asked, jvms(notebook)) == ([], [])

        web.breaks_after = 1_000_000
        broken = notebook.run("%%lucee\necho(6 * 7);")
        assert ("Cannot fetch lucee" in broken.report, broken.text) == (True, "")
        web.breaks_after = None
        first = notebook.run("%%lucee\necho(6 * 7);")
        assert "Fetching Lucee" in drawn(first)
        assert (first.text.startswith("The same."), first.html.count("\n42</pre>")) == (True, 2)
        (jvm,) = jvms(notebook)

        assert "needs total from an earlier cell" in notebook.run("%%lucee\necho(total);").text
        notebook.run("%%cfmock https://api.example/a\nmocked")
        notebook.manager.interrupt_kernel()
        tally = notebook.run("%%lucee --runs 3\ncfhttp(url='https://api.example/a'); echo(cfhttp.fileContent);")
        assert ("3 runs on Lucee" in tally.text, tally.text.count("mocked")) == (True, 3)
        assert (jvms(notebook), len(web.asked)) == ([jvm], 1 + len(JARS))

        hanging = notebook.start("%%lucee\nwhile (true) {}")
        notebook.until(lambda: "Running on Lucee" in drawn(hanging))
        notebook.manager.interrupt_kernel()
        notebook.until(lambda: hanging.done)
        assert (hanging.error["ename"], ends(jvm), notebook.run("total").text) == ("KeyboardInterrupt", True, "5")

        hanging = notebook.start("%%lucee\nwhile (true) {}")
        notebook.until(lambda: "Running on Lucee" in drawn(hanging))
        (jvm,) = jvms(notebook)
        psutil.Process(notebook.manager.provisioner.pid).kill()
        assert ends(jvm)
