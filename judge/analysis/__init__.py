"""Questions about a problem: counterexamples, holes in its tests, growth."""
