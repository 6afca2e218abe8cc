"""A search's findings say which outcome they come from."""

from view import runs

from cfkernel.analysis.search import explore
from cfkernel.session import Session
from cfkernel.view.exploration import ExplorationView


def test_each_finding_is_one_of_the_outcome_that_it_names():
    result = explore(Session().scenario(runs.RACE))
    view = ExplorationView(result, 10)
    [finding] = result.as_json()["findings"]
    assert result.outcomes[finding["outcome"]].output == "1"
    assert [(each["message"], each["count"]) for each in view.trace(finding["outcome"])["findings"]] == [
        (finding["message"], 1)
    ]
    assert ", in the outcome “1”: A lost update" in view.bundle()["text/plain"]
    assert ", in the outcome “1”: A lost update" in view.bundle()["text/html"]
