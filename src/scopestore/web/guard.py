"""Keep other sites out of the page, which has no login."""

import ipaddress
import socket
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "img-src 'self' data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def guard(app: Flask, host: str) -> None:
    @app.before_request
    def refuse_strangers() -> None:
        if not _is_own(request.headers.get("Host", ""), host):
            abort(400, "This page is not served under that host name.")
        own_origin = f"{request.scheme}://{request.host}"
        if request.method == "POST" and request.headers.get("Origin", own_origin) != own_origin:
            abort(403, "A form from another site was refused.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response


def _is_own(header: str, bound: str) -> bool:
    """Whether a Host header names this server.

    Other names are refused, since any site can point its own name at this machine. It cannot do
    that with an address.
    """
    try:
        name = urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return False
    if is_loopback(name) or is_loopback(bound):
        return is_loopback(name)
    return bool(_address(name)) or name in (bound.lower(), socket.gethostname().lower())


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
