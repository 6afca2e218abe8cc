"""The real limits, in a real command and a real kernel."""

import subprocess
import sys
import time
from random import Random

import psutil
import pytest

from .client import notebook_on

pytestmark = pytest.mark.memory

HOARD = "a = []; s = repeatString('x', 1e7); i = 0; while (true) a.append(s & i++);"
CROWDED = """request.n = 0; writeOutput("begun");
    loop times=4 { thread { while (true) lock name="door" timeout=9 { request.n++; sleep(1); } } }
    while (true) lock name="door" timeout=9 { request.n++; }"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
@pytest.mark.parametrize(("cap", "named"), [(2000, "500 MB of memory"), (450, "too large")])
def test_a_command_that_hoards_is_refused_under_a_cap_on_memory(tmp_path, cap, named):
    (page := tmp_path / "hoard.cfs").write_text(HOARD, encoding="utf-8")
    command = [sys.executable, "-m", "cfkernel.cli", "run", page]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        process.rlimit(psutil.RLIMIT_AS, (cap * 10**6,) * 2)
        messages = process.communicate(timeout=120)[1]
    assert process.returncode == 1
    assert named in messages
    assert "Traceback" not in messages


def test_a_kernel_keeps_its_variables_through_a_refusal_and_through_interrupts(tmp_path):
    with notebook_on("cfkernel", tmp_path) as notebook:
        notebook.run("kept = 42;")
        assert "500 MB of memory" in notebook.run(HOARD).report
        random = Random(1)
        for _ in range(5):
            cell = notebook.start(CROWDED)
            notebook.until(lambda cell=cell: "begun" in cell.text)
            time.sleep(random.uniform(0, 0.2))
            notebook.manager.interrupt_kernel()
            notebook.until(lambda cell=cell: cell.done)
            assert cell.error["ename"] == "KeyboardInterrupt"
            assert notebook.run('lock name="door" timeout=0.001 { writeOutput(kept); }').text == "42"
