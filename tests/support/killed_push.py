"""A real push to a folder, killed at a chosen moment."""

import signal
import subprocess
import sys

_PUSH = """
import itertools, os, signal, sys
from scopestore.__main__ import main

names, last = itertools.count(), int(sys.argv.pop())

def kill(event, arguments):
    if event == "os.rename" and str(arguments[0]).endswith(".part") and next(names) >= last:
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(kill)
main()
"""


def killed_push(url, *, after_names=0):
    done = subprocess.run([sys.executable, "-c", _PUSH, "push", url, str(after_names)])
    assert done.returncode == -signal.SIGKILL
