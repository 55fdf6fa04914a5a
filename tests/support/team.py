"""A store with something for every view of the review page, made in the working directory."""

import csv
import random
from contextlib import suppress
from pathlib import Path

import scopestore
from scopestore import Attachment, BlockingRegression, Options
from tests.builders import PAY, PROFILE, ROUTE, SHIP, node, shop, write

LONG_SLICE = "refunds-and-chargebacks-for-enterprise-accounts-eu"
TOPICS = ("billing", "shipping", "login", LONG_SLICE)
MODELS = {"claude-sonnet-4": 0.004, "gpt-5-mini": 0.0009, "llama-70b": 0.0016, "gpt-5": 0.011}
WAIVER = '[[compare.waive]]\ncases = ["ticket-011"]\nreason = "the label is disputed"\n'


def results(name, seed, broken=(), model="claude-sonnet-4"):
    """Write 120 tickets, of which every eighth is flaky and every thirteenth always fails."""
    chance = random.Random(seed)
    Path(name).parent.mkdir(exist_ok=True)
    with Path(name).open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "category", "correct", "judge_score", "cost", "input", "output"])
        for n in range(120):
            passes = n not in broken and n % 13 > 0 and (n % 8 > 0 or chance.random() < 0.6)
            grade = min(5, 1 + 3 * passes + chance.randint(0, 1))
            cost = round(MODELS[model] * chance.uniform(0.5, 1.5), 7)
            answer = "refund the order" if passes else "close the ticket"
            texts = [f"What should happen to order {4100 + n}?", f"Please {answer} today."]
            table.writerow([f"ticket-{n:03}", TOPICS[n % 4], int(passes), grade, cost, *texts])
    return name


def described(model="claude-sonnet-4", **config):
    settings = {"model": model, "provider": "example-inference-gateway-eu-west", **config}
    identity = {f"config.{key}": value for key, value in settings.items()}
    dataset = {"dataset.id": "support-tickets-2026-autumn", "dataset.split": "development"}
    return Options(identity=identity | dataset, primary=["correct"])


def merges(store):
    """Give `main` a waived, a blocking and a rejected promotion, and a slide."""
    scopestore.import_results(
        results("merge-00.csv", 0), store=store, baseline="main", options=described()
    )
    broken = set()
    for merge in range(1, 23):
        broken |= {6: {11}, 9: {1, 2, 3, 5, 6, 7, 9, 10}}.get(merge, set())
        broken |= {17 + 2 * merge} if 14 <= merge <= 19 else set()
        write("scopestore.toml", WAIVER if merge == 6 else "")
        file = results(f"merge-{merge:02}.csv", merge, broken)
        result = scopestore.compare("main", file, store=store, options=described())
        if merge == 9:
            notes = "The old answers promised refunds that we cannot give.\nSupport agrees."
            scopestore.decide(result.id, "preferred", store=store, notes=notes, promote="main")
            continue
        with suppress(BlockingRegression):
            scopestore.compare("main", file, store=store, options=described(), promote=True)
        store.set_baseline("main", result.linked("challenger")[0])
    return broken


def classifier(name, seed, muddled):
    chance, animals = random.Random(seed), ["cat", "dog", "fox", "owl", "wolf"]
    labels = [animals[n % 5] for n in range(300)]
    guesses = [chance.choice(animals) if chance.random() < 0.1 else label for label in labels]
    guesses = ["dog" if g == "wolf" and chance.random() < muddled else g for g in guesses]
    rows = (f"p{n},{pair[0]},{pair[1]}" for n, pair in enumerate(zip(labels, guesses, strict=True)))
    return write(name, "\n".join(["id,label,prediction", *rows]))


def team_store(store):
    """Fill a store, and return the address of each view by its name."""
    broken = merges(store)
    others = [
        scopestore.import_results(
            results(f"{model}.csv", 40 + n, broken - set(range(4 * n)), model),
            store=store,
            options=described(model, temperature=n / 4),
        )
        for n, model in enumerate(MODELS)
    ]
    file = results("new-prompt.csv", 50, broken | {20, 21, 22, 23, 25, 27})
    runs = scopestore.compare("main", file, store=store, options=described(prompt="v2"))
    prompt = Attachment.of("prompt.txt", "You are a careful support agent.")
    scopestore.attach(runs.linked("challenger")[0], prompt, store=store)
    rules = {"rank_by": ["cost_per_1000"], "require": [{"metric": "correct", "at_least": 0.75}]}
    selection = scopestore.gate(rules, "main", *others, store=store)

    scopestore.import_results(classifier("forest.csv", 1, 0), store=store, baseline="animals")
    classes = scopestore.compare("animals", classifier("knn.csv", 2, 0.5), store=store)
    scopestore.decide(classes.id, "preferred", store=store, notes="Faster.", promote="animals")
    scopestore.decide("animals", "rejected", store=store, notes="It takes wolves for dogs.")

    old = shop(PAY, SHIP, node("Keep Stock", "Count", "Reorder", cites=["src/stock.py"]))
    new = shop(
        node("Take Payments", "Charge", cites=["src/pay.py"]),
        node("Ship Orders", "Print Label", "Refund", cites=["docs/ship.md"]),
        node("Keep Stock", "Count", "Reorder", cites=["src/stock.py"]),
        ROUTE,
    )
    trees = scopestore.compare(old, new, store=store, profile=PROFILE)
    return {
        "home": "",
        "baseline": "baseline/main",
        "runs": f"compare?id={runs.id}",
        "classes": f"compare?id={classes.id}",
        "trees": f"compare?id={trees.id}",
        "rank": "rank?" + "&".join(f"pick={id}" for id in others),
        "selection": f"record/{selection.id}",
        "run": f"record/{others[0]}",
        "assessment": f"record/{trees.linked('challenger')[0]}",
    }
