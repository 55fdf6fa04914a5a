import subprocess
import sys
from contextlib import ExitStack

import pytest


@pytest.fixture
def serve():
    """Start the real command with these arguments, and return the address that it prints."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "scopestore", "review", "--no-browser", "--port=0"]
            server = subprocess.Popen([*command, *arguments], stdout=subprocess.PIPE, text=True)
            stack.enter_context(server)
            stack.callback(server.terminate)
            return server.stdout.readline().strip()

        yield start
