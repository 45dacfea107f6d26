"""Reading a program: its source, its local files, and a grader that a problem adds."""
