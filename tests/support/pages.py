"""Reading and posting the review page without a browser."""

import html
import re

from scopestore.web.app import create_app
from scopestore.web.session import ReviewSession


def client_of(store, *sides):
    return create_app(ReviewSession(store, *sides)).test_client()


def form(client, address, **fields):
    hidden = re.findall(r'name="(token|comparison)" value="(.*?)"', client.get(address).text)
    return dict(hidden) | {"choice": "Tie"} | fields


def words(page, section=None):
    """Return a page's text, or that of the section with this id, on one line."""
    source = page if isinstance(page, str) else page.text
    if section:
        source = source.partition(f'<section id="{section}">')[2].partition("</section>")[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", source)).split())


def addresses(page):
    return [html.unescape(found) for found in re.findall(r'<a [^>]*href="([^"#]+)', page.text)]
