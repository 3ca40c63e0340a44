"""Finds the faces of a planar graph, by Demoucron, Malgrange and Pertuiset's method of adding paths."""

from collections.abc import Iterator
from itertools import pairwise

from gameeval_games.solving import shortest_path

Graph = dict[int, set[int]]
Face = list[int]  # its corners, in order


def find_faces(count: int, edges: list[tuple[int, int]]) -> list[Face]:
    """The faces of one drawing without crossings. Edges are added to make each a simple cycle."""
    graph: Graph = {node: set() for node in range(count)}
    for edge in edges:
        _join(graph, *edge)
    _make_biconnected(graph)

    # The first path closes a cycle with this edge, which splits the plane in two.
    first = min(graph[0])
    drawn: Graph = {0: {first}, first: {0}}
    faces = [[0, first]]
    while pieces := list(_pieces(graph, drawn)):
        options = [([face for face in faces if contacts <= set(face)], path) for contacts, path in pieces]
        fitting, path = min(options, key=lambda option: len(option[0]))
        # The smallest face is split, so that a large one is left for the outside.
        face = min(fitting, key=len)
        faces.remove(face)
        start = face.index(path[0])
        face = face[start:] + face[:start]
        end = face.index(path[-1])
        faces += [face[:end] + path[:0:-1], face[end:] + path[:-1]]
        for edge in pairwise(path):
            _join(drawn, *edge)
    return faces


def _join(graph: Graph, a: int, b: int) -> None:
    graph.setdefault(a, set()).add(b)
    graph.setdefault(b, set()).add(a)


def _components(graph: Graph, nodes: set[int]) -> Iterator[set[int]]:
    left = set(nodes)
    while left:
        found = [min(left)]
        left.remove(found[0])
        for node in found:
            found += graph[node] & left
            left -= graph[node]
        yield set(found)


def _make_biconnected(graph: Graph) -> None:
    """Join up the parts that hang together by one node or none. That never makes a crossing necessary."""
    for one, other in pairwise(list(_components(graph, set(graph)))):
        _join(graph, min(one), min(other))
    for node in graph:
        for one, other in pairwise(list(_components(graph, set(graph) - {node}))):
            _join(graph, min(one & graph[node]), min(other & graph[node]))


def _pieces(graph: Graph, drawn: Graph) -> Iterator[tuple[set[int], list[int]]]:
    """Each connected part that is not drawn yet: the drawn nodes that it touches, and a path between two."""
    for node in drawn:
        for other in graph[node] - drawn[node]:
            if other in drawn and node < other:
                yield {node, other}, [node, other]
    for part in _components(graph, set(graph) - set(drawn)):
        contacts = {node for node in drawn if graph[node] & part}
        yield contacts, _path_through(graph, part, min(contacts), max(contacts))


def _path_through(graph: Graph, part: set[int], start: int, end: int) -> list[int]:
    def moves(node: int) -> list[tuple[int, int]]:
        return [(other, other) for other in sorted(graph[node] & part)]

    inside = shortest_path(start, moves, lambda node: node != start and end in graph[node]) or []
    return [start, *inside, end]
