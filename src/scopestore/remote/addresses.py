"""From what a user writes to a bucket."""

from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from scopestore.errors import InvalidInput, missing_extra
from scopestore.remote.bucket import Bucket
from scopestore.remote.folder import Folder

_FORMS = "Write s3://bucket/prefix or file:///shared/folder."


def is_address(word: str) -> bool:
    """Whether a word is written like a remote's address, which no baseline's name can be."""
    return ":" in word or word.startswith(("/", "./", "../", "~"))


def open_bucket(address: str, base: Path) -> Bucket:
    """Return the bucket at a URL or a path, which may be relative to `base`.

    An error never quotes the address, since it may hold a key.
    """
    if "://" not in address and (":" not in address or Path(address).is_absolute()):
        return Folder((base / Path(address).expanduser()).resolve())
    try:
        parts = urlsplit(address)
    except ValueError:
        raise InvalidInput("the remote's address cannot be read", hint=_FORMS) from None
    if parts.scheme == "file" and parts.netloc in ("", "localhost") and parts.path:
        path = address.partition("://")[2].removeprefix(parts.netloc)
        return Folder(Path(url2pathname(path)).resolve())
    if parts.scheme != "s3" or not parts.netloc:
        raise InvalidInput("this is not the address of a remote", hint=_FORMS)
    if any(character in address.removeprefix("s3:") for character in "@:?#"):
        hint = "Use AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL."
        raise InvalidInput("an address takes no credentials, port or options", hint=hint)
    try:
        from scopestore.remote.s3 import S3
    except ModuleNotFoundError as error:
        raise missing_extra("remote", error) from None
    return S3(parts.netloc, parts.path.strip("/"))
