"""A team's own rule, on top of the built-in ones: a person decides each move of a baseline.

Run as: python audit.py NAME
"""

import sys

import scopestore

name = sys.argv[1]
with scopestore.Store() as store:
    problems = [finding.problem for finding in scopestore.audit(name, store=store).findings]
    for chapter in scopestore.why(name, store=store):
        decision = chapter.decision
        by_a_person = isinstance(decision, scopestore.Outcome) and decision.decider == "person"
        if chapter.replaced and not by_a_person:
            problems.append(f"no person decided the move of {chapter.move.at}")

print("\n".join(problems) or f"A person decided each move of {name}.")
sys.exit(11 if problems else 0)
