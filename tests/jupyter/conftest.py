import pytest

from .client import notebook_on


@pytest.fixture(scope="session")
def kernel_folder(tmp_path_factory):
    """A learner's folder, with a file that must not be taken for Python's own module."""
    folder = tmp_path_factory.mktemp("kernel")
    (folder / "difflib.py").write_text("raise SystemExit('imported from the notebook folder')", encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def cfml_kernel(kernel_folder):
    with notebook_on("cfkernel", kernel_folder) as running:
        yield running


@pytest.fixture(scope="module")
def own_kernel(kernel_folder):
    """For tests that leave controls open, since others wait for every line to close."""
    with notebook_on("cfkernel", kernel_folder) as running:
        yield running


@pytest.fixture
def notebook(cfml_kernel):
    cfml_kernel.cells.clear()
    cfml_kernel.told.clear()
    yield cfml_kernel
    # A busy thread that is left behind would slow all the tests that follow.
    assert cfml_kernel.run("%cfreset").error is None
