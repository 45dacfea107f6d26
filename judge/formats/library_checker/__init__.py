"""Reading the problem folders of Library Checker."""
