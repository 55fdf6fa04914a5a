"""The store against plain dicts, under any order of operations."""

import tempfile
from contextlib import suppress

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, invariant, precondition, rule

import scopestore
from scopestore import Conflict, NotFound, Store
from tests.builders import document
from tests.support.texts import all_bytes, details, prose

NAMES = st.sampled_from(["main", "Main", "release/1"])


class StoreAndModel(RuleBasedStateMachine):
    ids = Bundle("ids")

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.store = Store(self.folder.name)
        self.contents, self.parents, self.histories, self.redacted = {}, {}, {}, set()
        self.texts = {}  # The night and the state of each record of case text, by id.

    def teardown(self):
        assert not self.store.exists or self.store.verify().ok
        self.store.close()
        self.folder.cleanup()

    @rule(
        target=ids, number=st.integers(0, 3), large=st.booleans(), parents=st.lists(ids, max_size=2)
    )
    def put(self, number, large, parents):
        content = str(number) * (600 if large else 1)
        record_id = self.store.put(document(content, parent=parents))
        self.contents[record_id], self.parents[record_id] = content, set(parents)
        return record_id

    @rule(name=NAMES, to=ids, expect=st.none() | ids)
    def move(self, name, to, expect):
        history = self.histories.get(name, [])
        if expect and history[-1:] != [expect]:
            with pytest.raises(Conflict):
                self.store.set_baseline(name, to, expect=expect, by="model")
        elif to in self.redacted and history[-1:] != [to]:
            with pytest.raises(NotFound):
                self.store.set_baseline(name, to, by="model")
        else:
            self.store.set_baseline(name, to, expect=expect, by="model")
            self.histories[name] = history + [to] * (history[-1:] != [to])

    @rule(name=NAMES)
    def roll_back(self, name):
        with suppress(KeyboardInterrupt), self.store.transaction():
            self.store.set_baseline(name, self.store.put("never"), by="model")
            raise KeyboardInterrupt

    @rule(record_id=ids)
    def redact(self, record_id):
        self.store.redact(record_id, reason="model")
        self.redacted.add(record_id)

    @rule(night=st.integers(0, 3))
    def put_text(self, night):
        record_id = self.store.put(details(night, cases=10))
        if self.texts.get(record_id) != (night, "redacted"):
            self.texts[record_id] = (night, "held")

    @precondition(lambda self: self.texts)
    @rule(data=st.data())
    def redact_text(self, data):
        record_id = data.draw(st.sampled_from(list(self.texts)))
        self.store.redact(record_id, reason="model")
        self.texts[record_id] = (self.texts[record_id][0], "redacted")

    @precondition(lambda self: self.texts)
    @rule()
    def prune(self):
        scopestore.prune(store=self.store, older_than="0", yes=True)
        for record_id, (night, state) in self.texts.items():
            self.texts[record_id] = (night, "pruned" if state == "held" else state)

    @invariant()
    def texts_agree(self):
        for record_id, (night, state) in self.texts.items():
            found, is_held = self.store.find(record_id), state == "held"
            assert self.store.entry(record_id).state == state
            assert (found and found.to_json()) == (details(night, cases=10) if is_held else None)
            assert (prose(("night", night)).encode() in all_bytes(self.store)) == is_held

    @rule()
    def reopen(self):
        self.store.close()
        self.store = Store(self.folder.name)

    def ancestors(self, record_id):
        return {up for one in self.parents[record_id] for up in (one, *self.ancestors(one))}

    @invariant()
    def agree(self):
        assert {entry.id for entry in self.store.entries("document")} == self.contents.keys()
        for record_id, content in self.contents.items():
            found = self.store.find(record_id)
            assert (found and found.content) == (None if record_id in self.redacted else content)
            assert set(self.store.ancestors(record_id)) == self.ancestors(record_id)
            below = {other for other in self.contents if record_id in self.ancestors(other)}
            assert set(self.store.descendants(record_id, relation="parent")) == below
        assert {
            name: [move.target for move in self.store.baseline_history(name)][::-1]
            for name in self.store.baselines()
        } == self.histories


TestStoreAndModel = StoreAndModel.TestCase
TestStoreAndModel.settings = settings(max_examples=30, stateful_step_count=25)
