"""The warnings of a selection, each with the candidates that it concerns."""

from collections.abc import Iterator, Sequence

from scopestore.canonical import short_id
from scopestore.comparison.gate.pairing import CandidatePairing
from scopestore.comparison.runs import caveats, identity
from scopestore.comparison.runs.caveats import Caveat
from scopestore.records.gates import Gate


def candidate_name(pairing: CandidatePairing) -> str:
    return f"Candidate {short_id(pairing.candidate.id)}"


def pairing_warnings(pairings: Sequence[CandidatePairing], gate: Gate) -> Iterator[str]:
    """Yield the warnings about each candidate beside the baseline. Some may come more than once."""
    found = [list(_caveats(pairing, gate)) for pairing in pairings]
    for pairing, own in zip(pairings, found, strict=True):
        baseline, name = pairing.old.grid.run_set, candidate_name(pairing)
        if identity.dataset_changed(baseline, pairing.candidate):
            yield f"{name} ran on another dataset than the baseline."
        for caveat in identity.unsound_sides(baseline, pairing.candidate):
            yield f"{name}: {caveat.text}" if caveat.about_challenger else caveat.text
        for caveat in own:
            if caveat.about_challenger or not all(caveat in other for other in found):
                yield f"{name}: {caveat.text}"
            elif len(pairings) > 1:
                yield f"With every candidate: {caveat.text}"
            else:
                yield caveat.text


def _caveats(pairing: CandidatePairing, gate: Gate) -> Iterator[Caveat]:
    run_pairing = pairing.run_pairing
    yield from map(Caveat, pairing.alignment.warnings())
    yield from caveats.warnings(run_pairing, {}, may_suggest=False)
    if any(rule.slices for _, _, rule in gate.rules()) and not pairing.slicing.proper:
        yield Caveat("The runs have no slices, so only the whole is judged.")
    is_one_run = max(run_pairing.failures.repeats) == 1 and not run_pairing.has_history
    if is_one_run and not run_pairing.deterministic:
        yield Caveat("One run a side cannot see whole-run shifts.")
