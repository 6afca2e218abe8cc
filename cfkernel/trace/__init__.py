"""Recording a run, and keeping secrets out of it."""
