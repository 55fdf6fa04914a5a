import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "docs/examples"


class Project:
    """A repository on a local `origin`, and the shallow checkouts that CI jobs work in."""

    def __init__(self, git):
        self.git, self.origin = git, Path("origin.git").absolute()
        for name in ("sentences.py", "sentences.tsv", "support_bot.py"):
            shutil.copy(EXAMPLES / name, name)
        git("add", ".")
        git("commit", "-m", "the project")
        git("clone", "--bare", ".", self.origin)

    def merge(self):
        self.git("pull", self.origin, "trunk")
        self.git("commit", "--allow-empty", "-m", "a merge")
        self.git("push", self.origin, "trunk")

    def checkout(self, evaluation):
        """Return a new checkout, in which an evaluation has written results.csv."""
        folder = Path(tempfile.mkdtemp(dir=Path.cwd()))
        self.git("clone", "--depth=1", self.origin.as_uri(), folder)
        results = subprocess.check_output([sys.executable, *evaluation.split()], cwd=folder)
        (folder / "results.csv").write_bytes(results)
        return folder


@pytest.fixture
def project(git):
    return Project(git)


@pytest.fixture(params=["bucket", "committed file"])
def home(request):
    """The input that says where the baseline lives."""
    if request.param == "bucket":
        return {"remote": request.getfixturevalue("bucket")}
    return {"file": "evals/baseline.json"}
