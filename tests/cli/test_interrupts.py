import subprocess
import sys

import pytest

# `python -m scopestore`, with a real signal as a module starts to load.
PROGRAM = """
import runpy, signal, sys, time
module, stop, how = sys.argv[1:4]
del sys.argv[1:4]
signal.signal(signal.SIGINT, signal.default_int_handler)

def send(*_):
    signal.raise_signal(getattr(signal, stop))

class Named:
    __set_name__ = send

class Dropped:
    __del__ = send

def interrupt(event, arguments):
    if event != "import" or arguments[0] != module:
        return
    if how == "in a class":
        type("Any", (), {"field": Named()})
    elif how == "in a finalizer":
        Dropped()
        for _ in range(3_000):
            time.sleep(0.01)
    else:
        send()

sys.addaudithook(interrupt)
runpy.run_module("scopestore", run_name="__main__")
"""


@pytest.mark.parametrize(
    ("module", "stop", "how"),
    [
        ("click", "SIGINT", "plainly"),
        ("click", "SIGINT", "in a class"),
        ("scopestore.cli.list_filters", "SIGINT", "plainly"),
        ("scopestore.cli.list_filters", "SIGTERM", "plainly"),
        ("attrs", "SIGINT", "plainly"),
        ("attrs", "SIGINT", "in a class"),
        ("attrs", "SIGINT", "in a finalizer"),
    ],
)
def test_an_early_interrupt_is_quiet(module, stop, how):
    command = [sys.executable, "-c", PROGRAM, module, stop, how, "list"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, "", "")
