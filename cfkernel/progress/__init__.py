"""What a learner has done, as their saved notebooks show it. docs/progress.md has the rules."""
