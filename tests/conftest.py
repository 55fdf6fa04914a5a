import os
import shutil
import socket
import subprocess
import time
import uuid
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from scopestore import Store
from scopestore.cli import cli

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150
)
settings.load_profile("seeded")

CORPUS = os.environ.get("SCOPESTORE_CORPUS") and Path(os.environ["SCOPESTORE_CORPUS"]).resolve()
KEY, SECRET = "test-key-id", "test-secret-value"


def require(available, reason):
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def closed_endpoint():
    """A port of our own that refuses every connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch, closed_endpoint):
    """No test sees the developer's store, repository, git settings or buckets."""
    monkeypatch.chdir(tmp_path)
    for name in (
        "SCOPESTORE",
        "NO_COLOR",
        "GITHUB_BASE_REF",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    ):
        monkeypatch.delenv(name, raising=False)
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_ENDPOINT_URL", closed_endpoint)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))


@pytest.fixture
def corpus():
    require(CORPUS and CORPUS.is_dir(), "SCOPESTORE_CORPUS does not name the test data's folder")
    return CORPUS


@pytest.fixture
def git():
    require(shutil.which("git"), "git is not installed")

    def run(*arguments):
        done = subprocess.run(["git", *arguments], check=True, capture_output=True, text=True)
        return done.stdout.strip()

    run("init", "--initial-branch=trunk")
    run("config", "user.name", "tester")
    run("config", "user.email", "tester@example.org")
    return run


@pytest.fixture
def shell():
    require(shutil.which("bash"), "bash is not installed")
    return shutil.which("bash")


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    """A real S3 server on loopback: its endpoint. It has one bucket, `evidence`."""
    require(shutil.which("minio"), "minio is not on PATH; conda-forge has it as minio-server")
    folder, endpoint = tmp_path_factory.mktemp("minio"), f"127.0.0.1:{free_port()}"
    (folder / "evidence").mkdir()
    settings = {"MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET}
    settings |= dict.fromkeys(["MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"], "off")
    certificates = tmp_path_factory.mktemp("certificates")
    command = ["minio", "server", folder, "--address", endpoint, "--quiet", "-S", certificates]
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL) as server:
        try:
            while not _is_healthy(endpoint):
                assert server.poll() is None, "minio did not start"
                time.sleep(0.1)
            yield f"http://{endpoint}"
        finally:
            server.kill()


def _is_healthy(endpoint):
    with suppress(OSError), closing(HTTPConnection(endpoint, timeout=5)) as connection:
        connection.request("GET", "/minio/health/cluster")
        return connection.getresponse().status == 200
    return False


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def bucket(minio, monkeypatch):
    """The URL of an empty remote on that server."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", minio)
    return f"s3://evidence/{uuid.uuid4().hex}"


@pytest.fixture
def store():
    with Store(".scopestore") as opened:
        yield opened


@pytest.fixture
def run_cli():
    """Run a command and check its exit code. An uncaught exception fails the test."""

    def run(*arguments, exit=0, stdin=None):
        result = CliRunner().invoke(cli, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == exit, result.output
        return result

    return run
