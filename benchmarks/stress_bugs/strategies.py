"""The shapes of shapes.yaml as Hypothesis strategies, written the way its manual advises: lists
rather than a drawn length, so that its shrinker can delete items freely."""

from string import ascii_lowercase

from hypothesis import strategies as st

BILLION = 10**9


def text(*lines):
    return "".join(" ".join(map(str, line)) + "\n" for line in lines)


@st.composite
def parent_lists(draw):
    picks = draw(st.lists(st.integers(0, 10**5), max_size=10**5 - 1))
    return [pick % (at + 1) + 1 for at, pick in enumerate(picks)]


@st.composite
def trees(draw):
    parents = draw(parent_lists())
    label = [0, *draw(st.permutations(range(1, len(parents) + 2)))]
    edges = [(label[parent], label[child]) for child, parent in enumerate(parents, 2)]
    return text([len(parents) + 1], *(e[::-1] if draw(st.booleans()) else e for e in edges))


def vertex_counts():
    """Edges among 10**5 vertices never meet, so small counts get half the draws."""
    return st.integers(1, 12) | st.integers(1, 10**5)


@st.composite
def graphs(draw, weighted):
    n = draw(vertex_counts())
    parts = [st.integers(1, n)] * 2 + [st.integers(1, BILLION)] * weighted
    key = (lambda edge: edge[:2]) if weighted else frozenset
    edges = [
        edge for edge in draw(st.lists(st.tuples(*parts), unique_by=key)) if edge[0] != edge[1]
    ]
    return text([n, len(edges)], *edges)


@st.composite
def queries(draw):
    values = draw(st.lists(st.integers(0, BILLION), min_size=1, max_size=10**5))
    index = st.integers(1, len(values))
    update = st.tuples(st.just(1), index, st.integers(0, BILLION))
    ask = st.tuples(index, index).map(lambda ends: (2, *sorted(ends)))
    lines = draw(st.lists(update | ask, min_size=1, max_size=10**5))
    return text([len(values), len(lines)], values, *lines)


STRATEGIES = {
    "array": st.lists(st.integers(-BILLION, BILLION), min_size=1, max_size=2 * 10**5).map(
        lambda values: text([len(values)], values)
    ),
    "pair": st.tuples(st.integers(1, 10**18), st.integers(1, 10**18)).map(text),
    "letters": st.text(ascii_lowercase, min_size=1, max_size=10**5).map(lambda s: s + "\n"),
    "brackets": st.text("()", min_size=1, max_size=10**5).map(lambda s: s + "\n"),
    "tree": trees(),
    "parents": parent_lists().map(lambda parents: text([len(parents) + 1], parents)),
    "graph": graphs(weighted=False),
    "roads": graphs(weighted=True),
    "queries": queries(),
}
