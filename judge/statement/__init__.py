"""Problem statements.

`reader` turns a statement in any form into Markdown, `complete` adds the problem's own data, and
`markdown` parses the result. `terminal`, `html` and `latex` each have a `render` function, which
takes a `reader.Statement`.
"""
