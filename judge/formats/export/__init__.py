"""A judged problem -> the files of an ICPC problem package."""
