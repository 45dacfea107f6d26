"""The judge's own format: problem.yaml, cases.yaml, solutions and case files."""
