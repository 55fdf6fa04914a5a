"""A slide in words, for warnings, findings and reports alike."""

from scopestore.measures.figures import Notation, counted, listed
from scopestore.records.slides import Slide, Turn

_MOST_TURNS = 3


def slide_in_words(slide: Slide) -> str:
    notation = Notation.fitting(slide.loss, percent=slide.pass_fail, visible=slide.loss)
    size = notation.change(slide.loss).removeprefix("+") + notation.points
    since = "failed" if slide.pass_fail else "been worse"
    return (
        f"{slide.name} has slid by {size} on {slide.score}: {counted(len(slide.cases), 'case')} "
        f"turned over {counted(len(slide.turns), 'move')}, and have {since} in every run since"
    )


def turns_in_words(slide: Slide) -> str:
    """Name the first few moves of a slide, each with its first few cases."""
    turns = [f"{listed(turn.cases)} at {where(turn)}" for turn in slide.turns[:_MOST_TURNS]]
    if more := len(slide.turns) - len(turns):
        turns.append(f"others at {counted(more, 'later move')}")
    return "; ".join(turns)


def where(turn: Turn) -> str:
    return f"{turn.ref} (commit {turn.commit[:10]})" if turn.commit else turn.ref


def way_out(slide: Slide) -> str:
    return (
        "Mend or waive those cases, or accept the new level with "
        f"`scopestore decide {slide.name} preferred --notes TEXT`."
    )


def slide_warning(slide: Slide) -> str:
    return (
        f"{slide_in_words(slide)}. This change did not cause that, but nothing is promoted until "
        "they are mended or waived, or a person accepts the new level with decide. They are "
        f"{turns_in_words(slide)}."
    )
