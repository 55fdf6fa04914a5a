"""A stand-in for a sampled model that answers 60 support questions. Prints one CSV row per case.

    python support_bot.py SEED
    python support_bot.py SEED --new-prompt

It calls no model: each answer is right by chance. The new prompt gets every question about refunds
wrong, and always gets three others right that used to fail.
"""

import random
import sys

CHANCES = {
    "refund": [1.0] * 4,
    "login": [1.0] * 18,
    "billing": [1.0] * 14 + [0.5] * 6,
    "shipping": [1.0] * 8 + [0.6] * 4 + [0.0] * 6,
}


def main(seed: str, *flags: str) -> None:
    luck, chances = random.Random(int(seed)), dict(CHANCES)
    if "--new-prompt" in flags:
        chances["refund"] = [0.0] * 4
        chances["shipping"] = [*chances["shipping"][:-3], 1.0, 1.0, 1.0]
    print("id,correct")
    for topic, own in chances.items():
        for number, chance in enumerate(own, 1):
            print(f"{topic}-{number},{luck.random() < chance}")


if __name__ == "__main__":
    main(*sys.argv[1:])
