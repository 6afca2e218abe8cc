"""Jupyter's own conformance tests."""

import os
import tempfile
from pathlib import Path
from unittest import mock

import jupyter_kernel_test
from browser.jupyter_server import private_environment


class TestProtocol(jupyter_kernel_test.KernelTests):
    """Page output is HTML, so the tests of standard output, standard error, paging and clearing do not apply."""

    kernel_name = "cfkernel"
    language_name = "cfml"
    file_extension = ".cfm"

    completion_samples = ({"text": "<cfthr", "matches": {"cfthread", "cfthrow"}},)
    complete_code_samples = ("x = 1;", "<cfset x = 1>", "%cfreset", "%%cfml --seed 1\nx = 1;\n")
    incomplete_code_samples = ("if (x) {", "<cfif x>", 'x = "a', "%%cfml --seed 1", "%%cfml\nx = 1;")
    invalid_code_samples = ("x = ) 1;",)
    code_generate_error = 'throw(message="oops");'
    code_execute_result = ({"code": "6 * 7", "result": "42"}, {"code": '"a" & "b"', "result": "ab"})
    code_display_data = ({"code": 'writeOutput("hello, world");', "mime": "text/html"},)
    code_history_pattern = "6 ? 7"
    # IPython answers a range request with session 0 for its own session, which the suite does not accept.
    supported_history_operations = ("tail", "search")
    code_inspect_sample = "arrayAppend"

    @classmethod
    def setUpClass(cls):
        folder = cls.enterClassContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        with mock.patch.dict(os.environ, private_environment(Path(folder))):
            super().setUpClass()
