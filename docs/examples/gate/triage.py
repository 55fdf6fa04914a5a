"""Prints simulated results of a ticket router, as its host would score them.

Run as: python triage.py current|small|tuned|large > results.csv
"""

import random
import sys

TICKETS, REPEATS = 300, 3
LANGUAGES = ["en"] * 7 + ["de"] * 2 + ["fr"]
# The share that it gets right by language, its usual latency in ms, and its cost per ticket.
CONFIGURATIONS = {
    "current": ({"en": 0.70, "de": 0.70, "fr": 0.70}, 400, 0.0020),
    "small": ({"en": 0.80, "de": 0.80, "fr": 0.80}, 300, 0.0012),
    "tuned": ({"en": 0.95, "de": 0.40, "fr": 0.75}, 300, 0.0010),
    "large": ({"en": 0.90, "de": 0.90, "fr": 0.90}, 500, 0.0060),
}


def main(name: str) -> None:
    skill, usual_latency, cost = CONFIGURATIONS[name]
    luck = random.Random(name).random
    print("id,trial,model,language,correct,latency_ms,cost_usd")
    for ticket in range(TICKETS):
        language, difficulty = LANGUAGES[ticket % 10], random.Random(ticket).random()
        for trial in range(REPEATS):
            correct = difficulty + 0.2 * (luck() - 0.5) < skill[language]
            timer_lost = name == "large" and ticket < 4 and trial == 0
            latency = "" if timer_lost else round(usual_latency * (0.5 + luck()))
            print(f"t-{ticket},{trial},{name},{language},{correct:d},{latency},{cost}")


if __name__ == "__main__":
    main(sys.argv[1])
