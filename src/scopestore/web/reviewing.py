"""`review`: serve the page on which a person sees both sides, and decides."""

import os
import threading
import webbrowser
from collections.abc import Callable

from scopestore.errors import WrongUsage, missing_extra
from scopestore.importers.options import Options
from scopestore.io import PathLike
from scopestore.io.progress import Progress, no_progress
from scopestore.records.assessments import TreeName
from scopestore.store import StoreLike, as_store
from scopestore.store.refs import Ref
from scopestore.web.session import ReviewSession
from scopestore.workflows.loading.loader import Loadable


def _print_now(address: str) -> None:
    print(address, flush=True)  # Whoever reads a pipe waits for it.


def review(
    *sides: Ref | PathLike,
    store: StoreLike,
    host: str = "127.0.0.1",
    port: int | None = None,
    read_only: bool = False,
    browser: bool = True,
    ready: Callable[[str], object] = _print_now,
    deterministic: bool | None = None,
    options: Options | None = None,
    profile: Loadable | None = None,
    tree: TreeName | None = None,
    allow_unbound: bool = False,
    config: PathLike | None = None,
    progress: Progress = no_progress,
) -> None:
    """Serve the review page until interrupted. Nothing is stored until someone decides.

    Args:
        *sides: A baseline and a challenger, each a ref, a stored record or a path. With none, the
            page opens on the store.
        store: A store, or the path of its folder.
        host: The address to listen on. Beyond loopback it takes `read_only`.
        port: The port, or 0 for any free one. By default the usual one, if that is free.
        read_only: Hide the forms.
        browser: Open the page in a browser.
        ready: Called with the page's address once it answers. By default it is printed.
        deterministic: As for `compare`.
        options: As for `compare`.
        profile: As for `compare`.
        tree: As for `compare`.
        allow_unbound: As for `compare`.
        config: As for `compare`.
        progress: Called with each step of the first comparison.

    Raises:
        NotFound: There is no such store, file or ref, or the `ui` extra is not installed.
        InvalidInput: There is one side, the sides cannot be compared, or `host` takes `read_only`.
        StorageError: The port cannot be listened on.
    """
    if len(sides) not in (0, 2):
        raise WrongUsage(
            "a review has two sides", hint="Give a baseline and a challenger, or neither."
        )
    try:
        from scopestore.web.server import serve
    except ModuleNotFoundError as error:
        raise missing_extra("ui", error) from None
    store = as_store(store)
    words = [
        os.fspath(side) if isinstance(side, str | os.PathLike) else store.resolve(side)
        for side in sides
    ]
    session = ReviewSession(
        store,
        *words,
        progress=progress,
        deterministic=deterministic,
        options=options or Options(),
        profile=profile,
        tree=tree,
        allow_unbound=allow_unbound,
        config=config,
    )

    def announce(address: str) -> None:
        ready(address)
        if browser:  # A browser in a terminal would not return.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(session, host=host, port=port, read_only=read_only, ready=announce)
