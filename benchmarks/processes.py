"""Time and peak memory of whole processes."""

import os
import subprocess
import sys
import time
from pathlib import Path

# As an installed program runs: with its bytecode cached, and its output buffered.
_UNSET = ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED", "PYTHONPATH")


def run(folder: Path, *command: str, exit: int = 0) -> tuple[float, float]:
    """Run a command, and return its seconds and peak megabytes."""
    variables = {name: value for name, value in os.environ.items() if name not in _UNSET}
    quiet, start = subprocess.DEVNULL, time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=variables, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != exit:
        raise subprocess.CalledProcessError(process.returncode, command)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, peak_bytes / 1e6


def measure(folder: Path, *arguments: str, exit: int = 0) -> tuple[float, float]:
    """Run a scopestore command on the store in `folder`; return seconds and peak megabytes."""
    program = Path(sys.executable).with_name("scopestore")
    return run(folder, str(program), "--store", "store", *arguments, exit=exit)
