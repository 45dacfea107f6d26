"""The judge's own problem format: problem.yaml, cases.yaml and case files."""
