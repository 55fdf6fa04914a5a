import json
import re
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from blake3 import blake3

import scopestore
from scopestore import Conflict, NotFound, StorageError, compare, decide, pull, push
from scopestore.records.codec import seal
from scopestore.remote import Remote
from scopestore.remote.layout import folder_of, record_key, slot_key
from scopestore.remote.s3 import S3
from tests.builders import PAY, PROFILE, ROUTE, digest, document, run, shop, tamper
from tests.support.killed_push import killed_push


def rows(passing, text="words"):
    return [
        {"id": f"c{n}", "correct": int(n < passing), "output": f"{text} {passing} about case {n}"}
        for n in range(40)
    ]


def start(store, passing=0):
    return scopestore.import_results(rows(passing), store=store, baseline="main")


def promote(store, passing):
    return compare("main", rows(passing), store=store, promote=True).linked("challenger")[0]


def held(store):
    return {entry.id for entry in store.entries()}


def test_two_users_push_pull_diverge_and_resolve(url, store, clone, run_cli):
    start(store)
    push(url, store=store)
    pull(url, store=(other := clone("other")))
    assert (held(other), other.baselines()) == (held(store), store.baselines())
    ours, theirs = promote(store, 20), promote(other, 30)
    push(url, store=other)

    for command in ("push", "pull"):
        said = run_cli(command, url, exit=5)
        assert "diverged" in said.stderr
        assert re.search(f"(?s)ours .* {ours[7:17]}, by.*theirs .* {theirs[7:17]}, by", said.stdout)
    assert store.resolve("main") == ours
    sides = [store.baseline_move("main").id, other.baseline_move("main").id]
    run_cli("pull", url, "main", "--resolve", "theirs", "--reason", "it passes more")
    assert (store.resolve("main"), store.baseline_move("main").linked("previous")) == (
        theirs,
        sides[::-1],
    )
    push(url, store=store)
    pull(url, store=other)
    assert (held(other), other.baselines()) == (held(store), store.baselines())
    assert (other.verify().ok, scopestore.audit(store=other).moves) == (True, 4)
    assert scopestore.standing(ours, store=other).word == "superseded"


def test_the_layout_is_as_documented(url, objects, store):
    record_id = start(store)
    push(url, store=store)
    digits, folder = record_id[7:], "main-" + blake3(b"main").hexdigest()[:32]
    assert blake3(objects.get(f"records/{digits[:2]}/{digits}")).hexdigest() == digits
    move = store.baseline_move("main").id
    assert objects.get(f"baselines/{folder}/000000000001") == f"{move}\n".encode()


def test_names_that_a_file_system_could_confuse_stay_apart(url, store, clone):
    names = ["main", "Main", "main.", "a/b", "a-b", "con", "é", "É", "語" * 200]
    for name in names:
        store.set_baseline(name, store.put(name))
    assert len({folder_of(name).casefold() for name in names}) == len(names)
    push(url, store=store)
    pull(url, store=(other := clone("other")))
    assert [other.get(name).content for name in names] == names


def test_sixteen_writers_race_for_fifty_rounds(bucket, store, clone):
    store.set_baseline("main", store.put("start"))
    push(bucket, store=store)
    together, winners = threading.Barrier(16), []

    def race(place):
        writer = clone("-".join(map(str, place)))
        pull(bucket, "main", store=writer, shallow=True)
        move = writer.set_baseline("main", writer.put(place), by="racer")
        together.wait(60)
        try:
            push(bucket, store=writer)
        except Conflict:
            return None
        finally:
            writer.close()
        return move.id

    with ThreadPoolExecutor(16) as pool:
        for round in range(50):
            (winner,) = filter(None, pool.map(race, [[round, n] for n in range(16)]))
            winners.append(winner)
    pull(bucket, "main", store=store)
    assert [move.id for move in store.baseline_history("main")][-2::-1] == winners


def test_a_killed_push_leaves_a_whole_remote_and_the_next_finishes(url, objects, store, clone):
    last = store.put_many(range(1_100))[-1]
    for number in range(100):
        last = store.put(document(number, parent=[last]))
    store.set_baseline("main", last)
    if url.startswith("file:"):  # It names all of these within milliseconds.
        killed_push(url, after_names=300)
    else:
        with subprocess.Popen([sys.executable, "-m", "scopestore", "push", url]) as pushing:
            while sum(1 for _ in objects.keys("records")) < 300 and pushing.poll() is None:
                time.sleep(0.02)
            pushing.kill()
    half = pull(url, store=(other := clone("other")))
    assert 300 <= half.records < len(held(store))
    assert (other.verify().ok, other.verify().on_remote, store.verify().ok) == (True, 0, True)

    assert 0 < push(url, store=store).records <= len(held(store)) - half.records
    assert push(url, store=store).records == 0
    pull(url, store=other)  # A listing of more than 1,000 keys.
    assert (held(other), other.resolve("main")) == (held(store), last)


def test_an_interrupted_pull_verifies_and_resumes(url, store, clone):
    start(store)
    promote(store, 20)
    push(url, store=store)
    other = clone("other")

    def interrupt(step, done=None):
        if step.startswith("Received") and held(other):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pull(url, "main", store=other, progress=interrupt)
    assert (other.verify().ok, other.baselines()) == (True, {})
    assert pull(url, "main", store=other).records == len(held(store)) - 1
    assert len(list(scopestore.why("main", store=other))) == 2


def test_an_altered_object_is_refused_by_name_and_repaired(url, objects, store, clone, run_cli):
    record_id = start(store)
    store.set_baseline("notes", store.put("fine"))
    push(url, store=store)
    key = record_key(record_id)
    objects.put(key, objects.get(key).replace(b'"correct":0', b'"correct":1'))
    assert f"{key} does not match" in run_cli("--store", "other", "pull", url, exit=6).stderr
    other = clone("other")
    assert (list(other.baselines()), other.verify().ok) == (["notes"], True)
    objects.delete(record_key(store.get("main").linked("details")[0]))
    objects.put(slot_key(folder_of("main"), 1), b"rubbish")
    repaired = push(url, store=store, repair=True)
    assert (repaired.repaired, repaired.records) == ([record_id], 2)
    pull(url, store=other)
    assert (other.get("main").id, other.verify().on_remote) == (record_id, 0)


def test_a_store_heals_from_its_remote(url, store, run_cli):
    record_id, lonely = start(store), store.put("nothing links to this")
    promote(store, 20)
    push(url, store=store)
    before = held(store)
    tamper(store, "UPDATE records SET body = 'x' WHERE schema LIKE '%move%'")
    tamper(store, "DELETE FROM records WHERE hash IN (?, ?)", digest(record_id), digest(lonely))
    run_cli("verify", "--repair", exit=6)
    run_cli("verify", "--repair", "--from", url)
    assert before - {lonely} <= held(store)
    pull(url, store=store)
    assert (held(store), scopestore.audit(store=store).unchecked) == (before, [])


def test_a_rewound_remote_is_reported_and_restored(url, objects, store, run_cli):
    start(store)
    push(url, store=store)
    latest = promote(store, 20)
    push(url, store=store)
    objects.delete(slot_key(folder_of("main"), 2))
    for command in ("pull", "push"):
        assert "rewound" in run_cli(command, url, exit=5).stderr
    assert store.resolve("main") == latest
    run_cli("push", url, "--repair")
    assert "up to date" in run_cli("pull", url).stdout


def test_a_name_brings_its_lineage_outcomes_and_receipts(url, store, clone):
    start(store)
    decide(compare("main", rows(1), store=store).id, "rejected", store=store)
    promote(store, 20)
    expected = held(store)
    store.set_baseline("other", store.put("unrelated"))
    assert push(url, "main", store=store).records == len(expected)
    push(url, store=store)
    pull(url, "main", store=(other := clone("other")))
    assert (held(other), list(other.baselines())) == (expected, ["main"])
    with pytest.raises(NotFound, match="no baseline named 'mian'"):
        pull(url, "mian", store=other)


def test_the_ci_loop_takes_the_same_requests_whatever_the_history(
    bucket, store, clone, monkeypatch
):
    requests = Counter()

    def count(method):
        real = getattr(S3, method)

        def counted(self, key, *rest):
            found = real(self, key, *rest)
            found = list(found) if method == "keys" else found
            requests[method] += 1 + (len(found) if method == "keys" else 0)
            return found

        monkeypatch.setattr(S3, method, counted)

    for method in ("get", "has", "put", "create", "keys", "folders"):
        count(method)

    def ci_job(passing):
        requests.clear()
        pull(bucket, "main", store=(job := clone(f"job-{passing}")), shallow=True)
        promote(job, passing)
        push(bucket, store=job)
        return dict(requests)

    start(store)
    for passing in range(1, 23):  # More than a window.
        promote(store, passing)
    push(bucket, store=store)
    early = ci_job(23)
    pull(bucket, store=store)
    store.put_many(range(400))
    for passing in range(24, 36):
        promote(store, passing)
        push(bucket, "main", store=store)
    push(bucket, store=store)
    assert ci_job(36) == early
    pull(bucket, store=store)
    assert scopestore.audit(store=store, recompute=True).recomputed == 36


def test_a_shallow_store_says_what_it_cannot_answer(url, store, clone, run_cli):
    start(store)
    for passing in range(1, 21):
        promote(store, passing)
    push(url, store=store)
    pull(url, "main", store=(job := clone("job")), shallow=True)
    held = Counter(entry.schema[11:] for entry in job.entries())
    assert held == dict.fromkeys(["baseline-move/1", "run/1", "outcome/1", "receipt/1"], 20)
    assert job.verify().ok
    for command in ("why main", "audit", "baseline log main", "get main~20", "export main"):
        assert "pull" in run_cli("--store", "job", *command.split(), exit=3).stderr
    exam = run([1] * 20, dataset={"split": "final-test"})
    rules = {"max_evaluations": 5, "require": [{"metric": "correct", "at_least": 0}]}
    with pytest.raises(NotFound, match="full pull"):
        scopestore.gate(rules, exam, exam, store=job)
    with pytest.raises(NotFound, match="neither this store nor the remote"):
        push("./elsewhere", store=job)
    pull(url, store=job)
    assert scopestore.gate(rules, exam, exam, store=job).winner
    run_cli("--store", "job", "why", "main")


def test_a_shallow_pull_of_an_assessment_brings_its_profile_and_seeds(url, store, clone):
    store.set_baseline("main", store.put(shop(PAY)))
    scopestore.set_profile(PROFILE, store=store)
    scopestore.add_seed("routing", shop(PAY, ROUTE), store=store)
    push(url, "main", store=store)
    pull(url, "main", store=(job := clone("job")), shallow=True)
    there, here = (compare("main", shop(ROUTE), store=one) for one in (job, store))
    assert (there.id, len(there.linked("seed"))) == (here.id, 1)


def test_ci_cannot_push_what_a_reviewer_rejected(url, store, clone):
    start(store)
    push(url, store=store)
    pull(url, "main", store=(job := clone("job")), shallow=True)
    decide(compare("main", rows(30), store=store).id, "rejected", store=store)
    push(url, store=store)
    promote(job, 30)
    with pytest.raises(Conflict, match="rejected"):
        push(url, store=job)
    assert [found.state for found in pull(url, store=store).baselines] == ["same"]


def test_redactions_travel_and_remove_only_when_asked(url, objects, store, clone, run_cli):
    scopestore.import_results(rows(3, "a secret"), store=store, baseline="main")
    (details,) = store.get("main").linked("details")
    push(url, store=store)
    pull(url, store=(other := clone("other")))
    store.redact(details, reason="a key")
    assert json.loads(run_cli("push", url, "--format=json").stdout)["pending_redactions"] == [
        details
    ]
    assert pull(url, store=other).pending_redactions == [details]
    assert pull(url, store=clone("restored")).pending_redactions == [details]
    assert (objects.has(record_key(details)), bool(other.find(details))) == (True, True)
    pull(url, store=store)
    assert store.find(details) is None

    assert push(url, store=store, apply_redactions=True).redacted == [details]
    push(url, store=other, repair=True)
    assert not objects.has(record_key(details))
    assert pull(url, store=other, apply_redactions=True).redacted == [details]
    for names in ((), ("main",)):
        pull(url, *names, store=(fresh := clone(f"fresh{len(names)}")))
        assert (fresh.verify().ok, fresh.verify().redacted) == (True, [details])
    assert other.verify().redacted == [details]


def test_what_was_redacted_before_the_first_push_never_leaves(url, objects, store, clone):
    start(store)
    store.redact("main", reason="personal")
    push(url, store=store)
    assert not objects.has(record_key(store.resolve("main")))
    pull(url, store=(other := clone("other")))
    assert (held(other), other.verify().ok) == (held(store), True)


def test_a_newer_releases_record_travels_unchanged(url, objects, store):
    newer = seal({"schema": "scopestore.weather/3", "sky": "blue"})
    remote = Remote(objects)
    remote.open_to_write()
    remote.put(newer)
    pull(url, store=store)
    assert store.get_raw(newer.id) == newer.data
    objects.put("scopestore.json", b'{"format": 2}')
    with pytest.raises(StorageError, match="format 2"):
        push(url, store=store)


def test_ci_cannot_promote_past_a_call_for_a_human(url, store, clone):
    start(store)
    doubted = compare("main", rows(20), store=store).linked("challenger")[0]
    scopestore.decide(doubted, "needs-human", store=store)
    push(url, store=store)
    pull(url, "main", store=(job := clone("job")), shallow=True)
    assert promote(job, 20) == doubted
    with pytest.raises(Conflict, match="need a human"):
        push(url, store=job)
    assert scopestore.standing("main", store=job).partial


def test_a_lost_slot_does_not_hide_the_later_ones(url, objects, store, clone):
    start(store)
    for passing in (10, 20, 30):
        promote(store, passing)
        push(url, store=store)
    objects.delete(slot_key(folder_of("main"), 2))
    objects.put(f"baselines/{folder_of('main')}/latest", b"1")
    pull(url, store=(other := clone("other")))
    assert other.baselines() == store.baselines()
