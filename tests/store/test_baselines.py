import pytest

from scopestore import Conflict, InvalidInput, NotFound


def test_history_is_a_chain(store, git):
    ids = store.put_many(["a", "b", "c"])
    for record_id in ids:
        store.set_baseline("release/2.3", record_id, reason=f"to {record_id}")
    moves = list(store.baseline_history("release/2.3"))
    assert [move.target for move in moves] == ids[::-1]
    assert [move.previous for move in moves] == [moves[1].id, moves[2].id, None]
    assert moves[0].by == "tester <tester@example.org>"
    assert [store.resolve(f"release/2.3~{steps}") for steps in (2, 1, 0)] == ids
    with pytest.raises(NotFound, match="does not reach back"):
        store.resolve("release/2.3~3")


def test_expect_takes_the_record_or_the_move(store):
    a, b = store.put_many(["a", "b"])
    with pytest.raises(Conflict, match="does not exist"):
        store.set_baseline("main", a, expect=b)
    first = store.set_baseline("main", a)
    store.set_baseline("main", b, expect=first.id)
    store.set_baseline("main", a, expect=b)
    for stale in (b, first.id):
        with pytest.raises(Conflict):
            store.set_baseline("main", b, expect=stale)
    assert store.resolve("main") == a


def test_needless_moves_are_not_recorded(store):
    a, b = store.put_many(["a", "b"])
    first = store.set_baseline("main", a, if_absent=True)
    assert store.set_baseline("main", b, if_absent=True) == store.set_baseline("main", a) == first
    assert store.set_baseline("main", a, reason="checked again").previous == first.id


@pytest.mark.parametrize("name", ["", "abcdef", "123456", "a b", "a~1", "./a", "a//b", "-a", "a\n"])
def test_bad_names(store, name):
    with pytest.raises(InvalidInput, match="cannot name a baseline"):
        store.set_baseline(name, store.put(1))


def test_putting_a_move_moves_nothing(store):
    first = store.set_baseline("main", store.put(1))
    store.set_baseline("main", second := store.put(2))
    store.put(first)
    assert store.resolve("main") == second
