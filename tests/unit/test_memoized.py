"""Which work is done again after a revision."""

import sys

from acdc_mcp.memoized import memoized, note_outside_read, start_revision


class Shelf:
    def __init__(self, **texts):
        self.texts, self.done = texts, []

    @memoized
    def text(self, name):
        note_outside_read()
        return self.texts.get(name, "")

    @memoized
    def length(self, name):
        self.done.append(f"length {name}")
        return len(self.text(name))

    @memoized
    def total(self):
        self.done.append("total")
        return sum(map(self.length, self.text("list").split()))

    def after(self, **texts):
        self.texts, self.done = self.texts | texts, []
        start_revision()
        return self.total(), self.done


def test_only_what_read_a_changed_answer_is_done_again():
    shelf = Shelf(list="a b", a="x", b="yy")
    assert shelf.after() == (3, ["total", "length a", "length b"])
    assert shelf.after() == (3, [])
    assert shelf.after(unread="x") == (3, [])
    assert shelf.after(a="z") == (3, ["length a"])
    assert shelf.after(a="zzz") == (5, ["length a", "total"])


def test_a_failed_look_up_counts_as_a_read():
    shelf = Shelf(list="a")
    assert shelf.after()[0] == 0
    assert shelf.after(a="new") == (3, ["length a", "total"])


def test_what_is_no_longer_asked_for_is_not_done_again():
    shelf = Shelf(list="a", a="x", b="yy")
    shelf.after()
    assert shelf.after(list="b", a="other") == (2, ["total", "length b"])


class Ladder:
    """Like the resolver, it gives up on a question that is too deep."""

    depth = 0

    @memoized
    def height(self, rung):
        if not rung or self.depth > 100:
            note_outside_read()
            return 0
        self.depth += 1
        below = self.height(rung - 1)
        self.depth -= 1
        return below + 1


def test_a_chain_that_grew_from_its_start_can_be_checked_from_its_end():
    ladder, rungs = Ladder(), range(4 * sys.getrecursionlimit())
    assert [*map(ladder.height, rungs)] == [*rungs]
    start_revision()
    assert 100 < ladder.height(rungs[-1]) < rungs[-1]
