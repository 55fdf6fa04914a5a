import json

from scopestore.records.codec import seal
from scopestore.store import database_of
from tests.builders import document, run


def layers(store, depth, width):
    """Each record links to every one in the layer before."""
    records, below = [], []
    for level in range(depth):
        layer = [seal(document([level, n], parent=below)) for n in range(width)]
        records += layer
        below = [record.id for record in layer]
    return store.put_many(records)


def queries(store, walk):
    """Work is counted, not timed."""
    count, database = [], database_of(store)
    database._connection.set_trace_callback(count.append)
    return len(list(walk)), len(count)


def test_a_chain_100000_deep_takes_a_query_a_record(store):
    ids = layers(store, 100_000, 1)
    assert queries(store, store.ancestors(ids[-1])) == (99_999, 100_000)


def test_diamonds_are_walked_once(store, run_cli):
    ids = layers(store, 1_500, 2)  # There are 2**1499 paths through it.
    assert queries(store, store.descendants(ids[0])) == (2_998, 1_500)
    lines = run_cli("lineage", ids[-1], "--full").stdout.splitlines()
    assert (len(lines), max(map(len, lines)) < 120) == (1 + 2 + 4 * 1_498, True)


def test_depth_relation_and_schema(store, run_cli):
    evidence = store.put(run([1]))
    note = store.put(document("note", about=[evidence]))
    top = store.put(document("top", parent=[note], other=[aside := store.put("aside")]))
    assert list(store.ancestors(top, depth=1)) == [note, aside]
    assert list(store.ancestors(top, relation="parent")) == [note]
    assert list(store.ancestors(top, schema="run")) == [evidence]
    found = json.loads(run_cli("lineage", evidence, "--down", "--format=json").stdout)
    assert found["links"] == [
        {"source": note, "relation": "about", "target": evidence},
        {"source": top, "relation": "parent", "target": note},
    ]
    _, only = run_cli("lineage", top, "--schema", "run").stdout.splitlines()
    assert only.startswith(f"└─ … about: run {evidence[7:17]}")


def test_a_relation_stays_text_in_a_diagram(store, run_cli):
    top = store.put(document(1, **{'"]\nclick r0 <b>;': [store.put(0)]}))
    *_, edge = run_cli("lineage", top, "--format", "mermaid").stdout.splitlines()
    assert edge == '  r0 -->|"#34;#93;#92;nclick r0 #60;b#62;#59;"| r1'
