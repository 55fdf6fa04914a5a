"""The GitHub Action's step: run `scopestore ci`, write the job's summary, and update a comment."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from scopestore.config import load_config
from scopestore.errors import ScopestoreError
from scopestore.reports import markup

VERDICTS = (0, 11, 12)
WRONG_USAGE, NO_ACCESS = 2, 6

_DEPENDABOT = (
    "Dependabot's runs get only Dependabot secrets, so this one has no key for the bucket. Add a "
    "read-only key under the same names in Settings, Secrets and variables, Dependabot."
)
_FORK = (
    "A pull request from a fork gets no secrets, so this run has no key for the bucket. Keep the "
    "baseline in a committed file instead, with the input `file`."
)


def given(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper()}", "").strip()


def is_on(name: str) -> bool:
    return given(name).lower() == "true"


def arguments() -> list[str]:
    values = [f"--{name}={given(name)}" for name in ("baseline", "remote", "file") if given(name)]
    promote = ["--promote"] if is_on("promote") else []
    options = shlex.split(given("options"))
    return [*values, *promote, *options, "--format=markdown", "--", given("results")]


def why_no_key(pull_request: dict[str, Any]) -> str | None:
    """Say why this run cannot read a bucket, where GitHub has kept the secrets from it."""
    remote = "" if given("file") else given("remote") or load_config().remote or ""
    has_key = any(map(os.environ.get, ("AWS_ACCESS_KEY_ID", "AWS_WEB_IDENTITY_TOKEN_FILE")))
    may_have_a_role = os.environ.get("RUNNER_ENVIRONMENT") == "self-hosted"
    if not remote.startswith("s3://") or has_key or may_have_a_role:
        return None
    if os.environ.get("GITHUB_ACTOR") == "dependabot[bot]":
        return _DEPENDABOT
    source = (pull_request.get("head", {}).get("repo") or {}).get("full_name")
    return _FORK if pull_request and source != os.environ["GITHUB_REPOSITORY"] else None


def check(pull_request: dict[str, Any]) -> tuple[int, str]:
    """Return the exit code and the report. Where nothing was judged, the report says why."""
    try:
        if reason := why_no_key(pull_request):
            return NO_ACCESS, not_judged(reason)
        command = [sys.executable, "-P", "-m", "scopestore", "ci", *arguments()]
    except ScopestoreError as error:
        return error.exit_code, not_judged(error.problem)
    except ValueError as error:
        return WRONG_USAGE, not_judged(f"The input `options` cannot be read: {error}.")
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode in VERDICTS and done.stdout:
        return done.returncode, done.stdout
    return done.returncode, not_judged(done.stderr)


def not_judged(reason: str) -> str:
    return f"### ⚠️ Nothing was judged\n\n{markup.text(' '.join(reason.split()), 2000)}"


def comment(number: int, report: str) -> None:
    """Update this baseline's own comment, which a hidden first line marks, or else add it."""
    repository = os.environ["GITHUB_REPOSITORY"]
    marker = f"<!-- scopestore: {given('baseline')} -->"
    listed = gh("pr", "view", str(number), "--repo", repository, "--json", "comments")
    method, place = "POST", f"{number}/comments"
    for earlier in json.loads(listed)["comments"]:
        if earlier["viewerDidAuthor"] and earlier["body"].startswith(marker):
            method, place = "PATCH", f"comments/{earlier['url'].rpartition('-')[2]}"
    body = json.dumps({"body": f"{marker}\n{report}"})
    gh("api", "--method", method, f"repos/{repository}/issues/{place}", "--input", "-", stdin=body)


def gh(*words: str, stdin: str = "") -> str:
    return subprocess.check_output(["gh", *words], input=stdin, encoding="utf-8")


def append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        print(text, file=file)


def main() -> int:
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    pull_request = event.get("pull_request") or {}
    code, report = check(pull_request)
    # The runner would obey a line of the log that a case's id made to look like a command.
    pause = os.urandom(16).hex()
    print(f"::stop-commands::{pause}\n{report}\n::{pause}::", flush=True)
    append("GITHUB_STEP_SUMMARY", report)
    with tempfile.NamedTemporaryFile(
        "w", encoding="utf-8", suffix=".md", dir=os.environ["RUNNER_TEMP"], delete=False
    ) as file:
        file.write(report)
    append("GITHUB_OUTPUT", f"exit-code={code}\nreport={file.name}")
    if pull_request and is_on("comment"):
        try:
            comment(pull_request["number"], report)
        except (OSError, subprocess.CalledProcessError):
            # A fork's token is read-only. That must change neither a pass nor a failure.
            print("::warning::No comment was made. It takes `permissions: pull-requests: write`.")
    return code


if __name__ == "__main__":
    sys.exit(main())
