"""Causes on a question that has no catalogue, and whose answers are not numbers."""

from authoring import assignment, grade
from support import output_of

RIGHT = """
    def words(text):
        return text.split()

    def groups(n):
        return [[n, 1], [2, 3]]

    def is_even(n):
        return n % 2 == 0

    def drop_last(items):
        items.pop()

    def pick(items, rng):
        return items[rng.integers(len(items))]

    def first_two(items, rng):
        return items[rng.integers(2)]
"""
WRONG = """
    def words(text):
        return text.split(" ")

    def groups(n):
        return [{n, 1}, {2, 3}]

    def is_even(n):
        return n % 2 == 1

    def drop_last(items):
        shorter = items[:-1]

    def pick(items, rng):
        return items[rng.integers(len(items) - 1)]

    def first_two(items, rng):
        items.append(items.pop(0))
        return items[rng.integers(2)]
"""
CHECKS = """
    @part.value("words", "splits")
    def texts(draw):
        yield dict(text="")

    @part.value("groups", "groups")
    @part.value("is_even", "tells")
    def numbers(draw):
        yield from (dict(n=4), dict(n=5))

    @part.value("drop_last", "drops", changes=["items"])
    def lists(draw):
        yield dict(items=[1, 2])

    @part.random("pick", "picks", chances=lambda items: [(x, 1 / len(items)) for x in items])
    def choices(draw):
        yield from (dict(items=["a", "b", "c"]), dict(items=["d", "e"]))

    @part.random("first_two", "picks", chances=lambda items: [(x, 0.5) for x in items[:2]])
    def long_lists(draw):
        yield dict(items=list("abcdefg"))
"""
CAUSES = {
    "words": "has items, where an empty one is right",
    "groups": "holds a set, where numbers or sequences of them are right",
    "is_even": "is always the opposite of the right one",
    "drop_last": "`items` is left as it was",
    "pick": "“e” never comes",  # The smaller case is the one that is shown.
    "first_two": "The call changed its argument `items`",
}


def test_each_cause_is_true_of_the_case_that_is_shown(tmp_path):
    results = grade(assignment(tmp_path, RIGHT, CHECKS), WRONG)
    for name, cause in CAUSES.items():
        assert cause in output_of(results, f"work.{name}")
