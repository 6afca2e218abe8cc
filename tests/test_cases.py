"""Pages whose results were recorded from real Lucee."""

import pytest
from recorded import CASES, results


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "output" in case])
def test_page_gives_lucees_output(name):
    case = CASES[name]
    for output, error in results(case):
        assert (output, error and error.type) == (case["output"], case.get("error")), error and error.message


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "output" in case and "terminate" in name])
def test_page_gives_lucees_output_on_java_17(name):
    case = CASES[name]
    for output, error in results(case, java=17):
        assert (output, error) == (case.get("output_java17", case["output"]), None)
