"""A slide, above a baseline's history."""

from scopestore.comparison.history.wording import slide_in_words, way_out, where
from scopestore.measures.figures import listed
from scopestore.records.slides import Slide
from scopestore.reports.page import Page
from scopestore.reports.text import printable

_MOST_TURNS, _MOST_CASES = 8, 4


def slide_text(slide: Slide, page: Page, full: bool) -> str:
    write_slide(page, slide, full)
    return str(page)


def write_slide(page: Page, slide: Slide | None, full: bool = False) -> None:
    if slide is None:
        return
    page.paragraph(f"{slide_in_words(slide)}.", "bold red")
    shown = slide.turns if full else slide.turns[-_MOST_TURNS:]
    labels = [where(turn) for turn in shown]
    for turn, label in reversed(list(zip(shown, labels, strict=True))):
        cases = listed(turn.cases, len(turn.cases) if full else _MOST_CASES)
        page.paragraph(cases, label=f"  {printable(label).ljust(max(map(len, labels)))}  ")
    if len(shown) < len(slide.turns):
        page.line(f"  and earlier moves (scopestore why {slide.name} --full)", "dim")
    page.paragraph(way_out(slide))
    page.gap()
