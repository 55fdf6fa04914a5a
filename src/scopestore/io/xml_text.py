"""XML bytes -> elements, within limits."""

from typing import Any, BinaryIO
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from xml.parsers.expat import errors

from scopestore.canonical import MAX_DEPTH, too_deep
from scopestore.errors import CutShort, InvalidInput
from scopestore.io.files import size_of

MAX_XML_BYTES = 2**28
MAX_XML_ELEMENTS = 5_000_000

_ENDS_EARLY = (
    errors.codes[errors.XML_ERROR_NO_ELEMENTS],
    errors.codes[errors.XML_ERROR_UNCLOSED_TOKEN],
    errors.codes[errors.XML_ERROR_UNCLOSED_CDATA_SECTION],
    errors.codes[errors.XML_ERROR_PARTIAL_CHAR],
)


class _ElementBuilder(TreeBuilder):
    _depth = 0

    def doctype(self, *_: object) -> None:
        raise InvalidInput(
            "XML with a DOCTYPE is refused, since its entities can expand past any limit",
            hint="Remove the <!DOCTYPE> declaration.",
        )

    def start(self, tag: Any, attributes: Any, /) -> Element:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise too_deep()
        return super().start(tag, attributes)

    def end(self, tag: str, /) -> Element:
        self._depth -= 1
        return super().end(tag)


def parse_xml(stream: BinaryIO) -> Element:
    if size_of(stream) > MAX_XML_BYTES:
        raise InvalidInput(
            f"the file is larger than the limit of {MAX_XML_BYTES // 2**20} MiB for XML",
            hint="Leave captured output out of the report.",
        )
    data = stream.read()
    if data.count(b"<") - data.count(b"</") > MAX_XML_ELEMENTS:
        problem = f"it holds more than the limit of {MAX_XML_ELEMENTS:,} elements"
        raise InvalidInput(problem, hint="Split the report.")
    parser = XMLParser(target=_ElementBuilder())
    try:
        parser.feed(data)
        root: Element = parser.close()
    except ParseError as error:
        problem, where = errors.messages[error.code], f"line {error.position[0]}"
        if error.code in _ENDS_EARLY:
            raise CutShort("the XML is cut short", where=where, hint="Write it again.") from None
        hint = "Check the step that wrote it."
        raise InvalidInput(f"not valid XML: {problem}", where=where, hint=hint) from None
    except (LookupError, ValueError):
        raise InvalidInput("the XML's encoding is unknown", hint="Save it as UTF-8.") from None
    return root
