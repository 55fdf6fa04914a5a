import os
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.builders import table

ROOT = Path(__file__).parent.parent


def test_the_wheel_runs_outside_the_checkout():
    build = [
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "-t",
        "wheel",
        "-d",
        Path("dist").absolute(),
    ]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(Path("dist").iterdir())) as wheel:
        wheel.extractall("site")
    assert Path("site/scopestore/py.typed").exists()
    assert list(Path("site").glob("*.dist-info/licenses/LICENSE"))

    code = "import scopestore.cli; print(scopestore.__file__); scopestore.cli.main()"
    command = [sys.executable, "-c", code, "compare", table("a.csv", [1]), table("b.csv", [1])]
    printed = subprocess.check_output(
        command, env=os.environ | {"PYTHONPATH": "site"}, encoding="utf-8"
    )
    source, verdict, *_ = printed.splitlines()
    assert Path(source).resolve().is_relative_to(Path("site").resolve())
    assert verdict == "Tie"
