from contextlib import ExitStack
from pathlib import Path

import pytest

from scopestore import Store
from scopestore.remote import open_bucket


@pytest.fixture(params=["s3", "folder"])
def url(request):
    if request.param == "s3":
        return request.getfixturevalue("bucket")
    return Path("shared folder").absolute().as_uri()


@pytest.fixture
def objects(url):
    return open_bucket(url, Path())


@pytest.fixture
def clone():
    """Another user's store."""
    with ExitStack() as stack:
        yield lambda name: stack.enter_context(Store(name))
