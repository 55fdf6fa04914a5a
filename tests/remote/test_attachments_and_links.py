"""Attachments, and what a user links a run to, on their way through a remote."""

import pytest

from scopestore import Attachment, attach, compare, import_results, pull, push
from tests.support.nightly import results

PLOT = Attachment.of("roc.png", bytes(range(256)))


@pytest.mark.parametrize("names", [[], ["main"]], ids=["everything", "by name"])
def test_a_file_attached_after_a_push_still_travels(url, store, clone, names):
    import_results(results(0), store=store, baseline="main")
    push(url, *names, store=store)
    pull(url, *names, store=(other := clone("other")))
    (plot,) = attach("main", PLOT, store=store)
    (unrelated,) = attach(store.put("a note"), PLOT, store=store)
    push(url, *names, store=store)
    pull(url, *names, store=other)
    assert other.get(plot).data == bytes(range(256))
    assert (unrelated in other) == (not names)
    assert other.verify().ok


@pytest.mark.parametrize("relation", ["prompt", "target", "run", "subject"])
def test_a_shallow_pull_brings_no_file_and_a_full_one_all(url, store, clone, relation):
    prompt = store.put(Attachment.of("prompt.txt", "Be brief."))
    import_results(results(0), store=store, links={relation: prompt}, baseline="main")
    (plot,) = attach("main", PLOT, store=store)
    push(url, "main", store=store)
    pull(url, "main", store=(other := clone("other")), shallow=True)
    assert (other.entry(prompt).state, plot in other) == ("remote", False)

    child = import_results(results(1), store=other, links={relation: prompt, "parent": "main"})
    compare("main", child, store=other, promote=True).assert_ok()
    push(url, "main", store=other)
    pull(url, "main", store=other)
    assert (other.get(prompt).text, other.get(plot).name) == ("Be brief.", "roc.png")
    pull(url, store=store)
    assert store.resolve("main") == child


def test_a_redacted_file_is_erased_on_the_remote(url, store, clone):
    import_results(results(0), store=store, baseline="main")
    (secret,) = attach("main", Attachment.of("key.txt", "sk-leaked"), store=store)
    push(url, "main", store=store)
    store.redact(secret, reason="a key")
    assert push(url, "main", store=store, apply_redactions=True).redacted == [secret]
    pull(url, "main", store=(other := clone("other")))
    assert other.entry(secret).state == "redacted"
    assert other.verify().ok
