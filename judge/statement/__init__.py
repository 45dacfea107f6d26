"""Problem statements.

`reader` turns a statement in any form into Markdown, and `markdown` parses that. `terminal`,
`html` and `latex` each have a `render` function, which takes a `reader.Statement`.
"""
