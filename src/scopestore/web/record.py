"""A record's page, and its bytes."""

from io import BytesIO
from pathlib import PurePath

from flask import Response, abort, redirect, request, send_file, url_for
from werkzeug.wrappers import Response as AnyResponse

from scopestore.canonical import ID_PREFIX
from scopestore.records.assessments import Assessment
from scopestore.records.attachments import Attachment
from scopestore.records.base import Record, kind_of
from scopestore.records.documents import payload
from scopestore.records.selections import Selection
from scopestore.reports import record as record_report
from scopestore.reports import selection as selection_report
from scopestore.reports.assessment import outline_lines
from scopestore.reports.html.paging import paginate
from scopestore.reports.text import json_text, printable
from scopestore.web.pages import fresh_cache, page_number, render
from scopestore.workflows.baselines.description import Description, show_stored

_LINKS, _OUTLINE_LINES = 25, 500
_LONGEST_CONTENT = 100_000
# Only what a browser draws and cannot run. An SVG or a page is a download.
_PICTURES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif"}


def record(ref: str) -> AnyResponse:
    store = fresh_cache().store
    record_id = store.resolve(ref)
    if ref not in (record_id, record_id.removeprefix(ID_PREFIX)):
        return redirect(url_for("record", ref=record_id))
    if "json" in request.args:
        return Response(store.get_raw(record_id), mimetype="application/json")
    if "file" in request.args:
        return _file(store.get(record_id))
    description = show_stored(store, record_id)
    found = description.record
    content = _content(description, store.get_raw(record_id)) if description.state == "held" else ""
    links = {
        key: paginate(
            list(store.links(record_id, down=down, depth=1))[::-1], page_number(key), _LINKS
        )
        for key, down in (("to", False), ("from", True))
    }
    tree, lines = outline_lines(found) if isinstance(found, Assessment) else ("", [])
    return render(
        "record.html",
        description=description,
        kind=kind_of(description.schema) or "record",
        facts=list(record_report.identity_facts(description)),
        mean_text=record_report.mean_text,
        selection=found if isinstance(found, Selection) else None,
        selection_report=selection_report,
        is_picture=_picture_type(found) is not None,
        tree=tree,
        outline=paginate(lines, page_number("nodes"), _OUTLINE_LINES),
        links=links,
        content=content[:_LONGEST_CONTENT],
        is_cut=len(content) > _LONGEST_CONTENT,
    )


def _content(description: Description, raw: bytes) -> str:
    if isinstance(description.record, Attachment):
        return description.record.text or ""
    return json_text(payload(raw))


def _file(found: Record) -> AnyResponse:
    if not isinstance(found, Attachment):
        abort(404)
    return send_file(
        BytesIO(found.data),
        mimetype=_picture_type(found) or "application/octet-stream",
        as_attachment=True,
        download_name=printable(PurePath(found.name).name) or "attachment",
    )


def _picture_type(found: Record | None) -> str | None:
    if isinstance(found, Attachment):
        return _PICTURES.get(PurePath(found.name).suffix.lower())
    return None
