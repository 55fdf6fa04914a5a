import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from scopestore import StorageError, pull, push
from scopestore.remote import Remote, s3
from tests.builders import write
from tests.conftest import KEY, SECRET


@pytest.fixture(autouse=True)
def _something_to_push(store):
    store.set_baseline("main", store.put(os.urandom(50_000).hex()))


def refused(run_cli, *arguments, exit):
    said = run_cli(*arguments, exit=exit)
    assert (said.stdout, len(said.stderr.splitlines())) == ("", 2)
    assert KEY not in said.stderr
    assert SECRET not in said.stderr
    return said.stderr


@pytest.mark.parametrize("command", ["push", "pull"])
@pytest.mark.parametrize("variable", ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"])
def test_wrong_credentials(bucket, run_cli, monkeypatch, command, variable):
    monkeypatch.setenv(variable, os.environ[variable] + "-wrong")
    assert "credentials were refused" in refused(run_cli, command, bucket, exit=6)


def test_a_missing_bucket_or_remote(bucket, run_cli):
    assert "no such bucket" in refused(run_cli, "push", "s3://absent/x", exit=6)
    assert "no remote here" in refused(run_cli, "pull", bucket, exit=3)
    assert "mounted" in refused(run_cli, "push", "./not/mounted", exit=6)
    assert "no remote is named" in refused(run_cli, "push", exit=3)


def test_an_endpoint_that_refuses(run_cli, monkeypatch, closed_endpoint):
    monkeypatch.setenv("AWS_ENDPOINT_URL", closed_endpoint.replace("//", f"//{KEY}:{SECRET}@"))
    assert "cannot be reached" in refused(run_cli, "pull", "s3://evidence/my-region", exit=6)


def test_an_endpoint_that_stays_silent(run_cli, monkeypatch):
    monkeypatch.setattr(s3, "SILENCE_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert "does not answer" in refused(run_cli, "pull", "s3://evidence/x", exit=6)


class Quiet(BaseHTTPRequestHandler):
    def answer(self, status, body=b""):
        self.send_response(status)
        self.send_header("ETag", '"any"')
        self.send_header("Last-Modified", self.date_time_string())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(handler, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        try:
            yield
        finally:
            server.shutdown()


@pytest.mark.parametrize("command", ["push", "pull"])
def test_a_wrong_clock_is_not_blamed_on_the_credentials(run_cli, monkeypatch, command):
    class Punctual(Quiet):
        def do_GET(self):
            self.answer(403, b"<Error><Code>RequestTimeTooSkewed</Code></Error>")

    with serving(Punctual, monkeypatch):
        said = refused(run_cli, command, "s3://evidence/x", exit=6)
    assert ("clock" in said, "credentials" in said) == (True, False)


@pytest.mark.parametrize("conflicts", [1, 3, 1_000])
def test_a_conflict_on_making_the_remote_is_retried(monkeypatch, conflicts):
    held, tries = [], []

    class Busy(Quiet):
        def do_GET(self):
            self.answer(200, held[0]) if held else self.answer(404)

        def do_PUT(self):
            tries.append(self.rfile.read(int(self.headers["Content-Length"])))
            if len(tries) <= conflicts:
                self.answer(409, b"<Error><Code>ConditionalRequestConflict</Code></Error>")
            elif held:
                self.answer(412)
            else:
                held.append(tries[-1])
                self.answer(200)

    with serving(Busy, monkeypatch):
        remote = Remote(s3.S3("evidence", "x"))
        if conflicts < 1_000:
            remote.open_to_write()
            assert held == [b'{"format":1}\n']
        else:
            with pytest.raises(StorageError, match="neither written nor read"):
                remote.open_to_write()


def test_a_server_that_ignores_put_if_absent(run_cli, monkeypatch):
    written = []

    class Careless(Quiet):
        def do_GET(self):
            self.send_error(404)

        def do_PUT(self):
            written.append((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
            self.answer(200)

    with serving(Careless, monkeypatch):
        assert "ignores put-if-absent" in refused(run_cli, "push", "s3://evidence/x", exit=6)
    assert {path for path, _ in written} == {"/evidence/x/scopestore.json"}


@pytest.mark.parametrize(
    "url",
    [f"s3://{KEY}:{SECRET}@evidence/x", f"s3://evidence?key={SECRET}", f"gs://{SECRET}", "s3:"],
)
def test_a_bad_address_is_not_quoted(run_cli, url):
    refused(run_cli, "push", url, exit=4)


def test_no_credential_is_stored(bucket, store):
    push(bucket, store=store)
    stored = (store.path / "store.sqlite").read_bytes()
    assert (KEY.encode() in stored, SECRET.encode() in stored) == (False, False)


def test_a_full_disk_leaves_a_whole_remote(store, clone):
    resource = pytest.importorskip("resource")
    done = subprocess.run(
        [sys.executable, "-m", "scopestore", "push", "./backup"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Free some space" in done.stderr) == (6, True)
    assert [file.name for file in Path("backup").rglob("*") if file.is_file()] == [
        "scopestore.json"
    ]
    push("backup", store=store)
    assert pull("backup", store=clone("other")).records == 2


def test_a_folder_needs_no_extra_and_a_bucket_says_which(run_cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "obstore", None)
    monkeypatch.delitem(sys.modules, s3.__name__)
    assert "[remote]" in refused(run_cli, "push", "s3://evidence/x", exit=3)
    write("scopestore.toml", 'remote = "backup"')
    os.chdir(Path(write("below/file", "")).parent)
    assert "main now points at" in run_cli("push", "main").stdout
    assert Path("../backup/scopestore.json").exists()
