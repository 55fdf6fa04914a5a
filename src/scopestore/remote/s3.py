"""An S3 bucket, through obstore and its usual credentials."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

import obstore
from obstore import exceptions
from obstore.store import S3Store

from scopestore.errors import InvalidInput, ScopestoreError, StorageError
from scopestore.remote.bucket import refuse_oversize

CONNECT_SECONDS, SILENCE_SECONDS = 5, 20

_ENDPOINT_VARIABLES = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT")
_CREDENTIALS = "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and what they may do there."
# What to look for in obstore's text, what that means, and what to do.
_CAUSES = (
    (
        r"RequestTimeTooSkewed|RequestExpired|RequestNotYetValid",  # These come as a 403.
        "this machine's clock differs too much from the server's",
        "Set the clock right, and run it again.",
    ),
    (
        r"InvalidAccessKeyId|SignatureDoesNotMatch|(Expired|Invalid)Token|AccessDenied|\b40[13] ",
        "the credentials were refused",
        _CREDENTIALS,
    ),
    (r"/api/token|meta-data|AssumeRole", "no credentials were found", _CREDENTIALS),
    (r"(?i)region|redirect", "the bucket is in another region", "Set AWS_REGION."),
    (r"StorageFull|Quota|\b507 ", "the bucket is full", "Free some space, and run it again."),
    (r"NotImplemented|\b501 ", "the server cannot put if absent", "Use one that can."),
    (r"(?i)certificate", "the server's certificate is not trusted", "Check SSL_CERT_FILE."),
    (
        r"(?i)error sending request|timed ?out|connect",
        "the endpoint cannot be reached, or does not answer",
        "Check the network and AWS_ENDPOINT_URL. What was copied so far is kept.",
    ),
)


class S3:
    def __init__(self, bucket: str, prefix: str) -> None:
        endpoint = next(filter(None, map(os.environ.get, _ENDPOINT_VARIABLES)), "")
        host = endpoint.rpartition("@")[2].rpartition("://")[2].partition("?")[0].rstrip("/")
        self.address = f"s3://{bucket}/{prefix}".rstrip("/")
        if host:
            self.address += f" at {host}"
        if endpoint and not re.fullmatch(r"https?://[^\s/]+\S*", endpoint):
            hint = "Write AWS_ENDPOINT_URL like https://host:9000."
            raise InvalidInput("the endpoint is not an http or https address", hint=hint)
        with self._explained():
            self._store = S3Store(
                bucket,
                prefix=prefix or None,
                config={"endpoint": endpoint} if endpoint else None,
                client_options={
                    "allow_http": endpoint.startswith("http://"),
                    "connect_timeout": timedelta(seconds=CONNECT_SECONDS),
                    "read_timeout": timedelta(seconds=SILENCE_SECONDS),
                    "timeout": timedelta(minutes=30),
                },
                retry_config={"max_retries": 5, "retry_timeout": timedelta(seconds=10)},
            )

    def get(self, key: str) -> bytes | None:
        with self._explained(absent_is_fine=True):
            found = obstore.get(self._store, key)
            refuse_oversize(self, key, found.meta["size"])
            return bytes(found.bytes())
        return None

    def has(self, key: str) -> bool:
        with self._explained(absent_is_fine=True):
            obstore.head(self._store, key)
            return True
        return False

    def put(self, key: str, data: bytes) -> None:
        with self._explained():
            obstore.put(self._store, key, data, max_concurrency=2)

    def create(self, key: str, data: bytes) -> bool:
        with self._explained(), suppress(exceptions.AlreadyExistsError):
            obstore.put(self._store, key, data, mode="create")
            return True
        return False

    def delete(self, key: str) -> None:
        with self._explained(absent_is_fine=True):
            obstore.delete(self._store, key)

    def keys(self, prefix: str) -> Iterator[tuple[str, float]]:
        with self._explained():
            for batch in obstore.list(self._store, prefix, chunk_size=1000):
                yield from ((found["path"], found["last_modified"].timestamp()) for found in batch)

    def folders(self, prefix: str) -> list[str]:
        with self._explained():
            found = obstore.list_with_delimiter(self._store, prefix)
        return [folder.rpartition("/")[2] for folder in found["common_prefixes"]]

    @contextmanager
    def _explained(self, *, absent_is_fine: bool = False) -> Iterator[None]:
        try:
            yield
        except (exceptions.BaseError, OSError, ValueError) as error:
            is_absent = isinstance(error, FileNotFoundError) and "NoSuchBucket" not in str(error)
            if not (is_absent and absent_is_fine):
                raise self._explain(str(error)) from None

    def _explain(self, text: str) -> ScopestoreError:
        """Turn the text of obstore's error into an error in our own words.

        Only its code is passed on: a server's answer can quote a key, and obstore's an address.
        """
        if "NoSuchBucket" in text:
            hint = "Check its name, or create it."
            return StorageError("there is no such bucket", where=self.address, hint=hint)
        code = re.search(r"<Code>(\w{1,60})</Code>|status code: (\d{3})", text)
        code_note = f" ({code[1] or code[2]})" if code else ""
        text = re.sub(
            r"https?://(?!169\.254)\S+|<(Key|BucketName|Resource|Region)>.*?</\1>", "", text
        )
        for pattern, problem, hint in _CAUSES:
            if re.search(pattern, text):
                return StorageError(problem + code_note, where=self.address, hint=hint)
        hint = "Check the address and the AWS_ variables, and run it again."
        return StorageError(f"the request failed{code_note}", where=self.address, hint=hint)
