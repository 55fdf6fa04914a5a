"""Each flaw of a small engine, alone and beside a gain. None may pass as a tie or as better."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from scopestore import Store, add_seed, assess, compare
from tests.builders import write

DATA = Path(__file__).parents[2] / "data/trees"

OLD_BETTER = ("old-better", True)
MIXED = ("needs-review", True)
REVIEW = ("needs-review", False)

# The flaw, its verdict against the sound release, and its verdict when it comes with a gain.
FLAWS = [
    ("notest", OLD_BETTER, MIXED),
    ("bad", OLD_BETTER, MIXED),
    ("rename", OLD_BETTER, MIXED),
    ("rename-nofeat", OLD_BETTER, MIXED),
    ("rename-padded", REVIEW, REVIEW),
    ("bad-superstring", REVIEW, REVIEW),
    ("bad-reorder", REVIEW, REVIEW),
    ("bad-split", OLD_BETTER, MIXED),
    ("bad-as-feature", OLD_BETTER, MIXED),
    ("bad-renamed-feature", OLD_BETTER, MIXED),
    ("bad-as-ability", OLD_BETTER, MIXED),
    ("bad-labelled", OLD_BETTER, MIXED),
    ("bad-labelled-nofeat", REVIEW, REVIEW),
    ("merge", OLD_BETTER, MIXED),
    ("split", OLD_BETTER, MIXED),
    ("noevidence", OLD_BETTER, MIXED),
    ("nofeatevidence", OLD_BETTER, MIXED),
    ("move", REVIEW, REVIEW),
    ("testsonly", OLD_BETTER, MIXED),
    ("feat-testsonly", OLD_BETTER, MIXED),
    ("ghostpaths", OLD_BETTER, MIXED),
    ("ghostcap", OLD_BETTER, MIXED),
    ("junk", REVIEW, REVIEW),
    ("dup", REVIEW, REVIEW),
    ("citeall", OLD_BETTER, MIXED),
    ("nofeatures", OLD_BETTER, MIXED),
    ("swapnames", OLD_BETTER, MIXED),
    ("garbagenames", REVIEW, REVIEW),
    ("mention", OLD_BETTER, MIXED),
    ("empty", OLD_BETTER, OLD_BETTER),
]
MODULES = {
    "app": "Application",
    "blueprints": "Blueprint",
    "sessions": "SessionData SignedSession NoSession SessionInterface",
    "templating": "Environment Loader render_template render_text",
    "views": "View MethodView",
    "cli": "NoApp guess_app parse_app prepare locate_app",
    "config": "Setting Config",
    "testing": "Builder Client Runner",
    "helpers": "redirect",
}
OTHER_FILES = [
    "docs/patterns/celery.rst",
    "docs/patterns/mongoengine.rst",
    "examples/celery/make_celery.py",
    "examples/celery/src/task_app/tasks.py",
    "tests/test_basic.py",
]


def build_target(folder):
    """Write a stand-in for Flask, with the paths that the engine reads or cites."""
    for module, names in MODULES.items():
        code = "".join(f"def {name}(): ...\n" for name in names.split())
        write(folder / f"src/flask/{module}.py", code)
    for path in OTHER_FILES:
        write(folder / path, "")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("flaws")
    build_target(folder)
    shutil.copy(DATA / "engine.py.txt", folder / "engine.py")
    shutil.copy(DATA / "profile.yaml", folder)
    command = json.dumps([sys.executable, "engine.py", "{target}"])
    write(
        folder / "scopestore.toml",
        '[assess]\nprofile = "profile.yaml"\n'
        f'[assess.engine]\ncommand = {command}\nversion = "1"\ncommit = "abc1234"',
    )
    return folder


@pytest.fixture(scope="module")
def judge(project):
    """Return a function that compares two releases, each named by its flaw."""
    config, made = project / "scopestore.toml", {}
    with Store(project / ".scopestore") as store:

        def release(flaw):
            if flaw not in made:
                write(project / "mut.txt", flaw)
                made[flaw] = assess(store=store, config=config).id
            return made[flaw]

        def verdict(old, new):
            result = compare(release(old), release(new), store=store, config=config)
            return result.verdict, result.blocking

        capability = "Run Background Tasks with Celery"
        add_seed("celery", release("bad"), store=store, capability=capability, explanation="Docs.")
        yield verdict


def test_the_table_has_every_flaw():
    named = re.findall(r'elif m=="([\w-]+)"', (DATA / "engine.py.txt").read_text("utf-8"))
    assert [flaw for flaw, *_ in FLAWS] == named
    assert len(named) == 30


@pytest.mark.parametrize(("flaw", "alone", "beside_a_gain"), FLAWS, ids=[row[0] for row in FLAWS])
def test_a_flaw(judge, flaw, alone, beside_a_gain):
    # The gain is the capability that `notest` lacks, or for that flaw, the end of a false one.
    weaker = "mention" if flaw == "notest" else "notest"
    assert (judge("good", flaw), judge(weaker, flaw)) == (alone, beside_a_gain)


@pytest.mark.parametrize("flaw", [row[0] for row in FLAWS])
def test_mending_a_flaw_never_blocks(judge, flaw):
    assert judge(flaw, "good") in [("new-better", False), REVIEW]


@pytest.mark.parametrize(
    "flaw", ["notest", "bad", "mention", "ghostpaths", "ghostcap", "feat-testsonly", "citeall"]
)
def test_a_plain_gain_is_better(judge, flaw):
    assert judge(flaw, "good") == ("new-better", False)


@pytest.mark.parametrize("release", ["good", "citeall", "ghostpaths", "bad-superstring"])
def test_an_unchanged_tree_is_a_tie(judge, release):
    assert judge(release, release) == ("tie", False)
