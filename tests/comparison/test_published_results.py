import csv
import itertools
import json

import pytest

from scopestore import Run, compare
from tests.builders import metric


def expected(corpus, folder):
    return json.loads((corpus / folder / "expected.json").read_text())


def trials(path):
    with path.open() as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["trial"])
    return [Run.from_rows(group) for _, group in itertools.groupby(rows, lambda row: row["trial"])]


@pytest.mark.parametrize("folder", ["swebench", "swebench/with-cost"])
def test_swebench(corpus, folder):
    answers = expected(corpus, "swebench")
    assert answers["pairs"]
    for pair in answers["pairs"]:
        old, new = (answers["systems"][pair[side]] for side in ("baseline", "challenger"))
        result = compare(*(corpus / folder / f"{pair[s]}.csv" for s in ("baseline", "challenger")))
        score = metric(result, "resolved")
        assert 100 * score.baseline == pytest.approx(old["published_percent"])
        assert 100 * score.challenger == pytest.approx(new["published_percent"])
        assert len(result.cases.regressed) == pair["regressed"]
        assert len(result.cases.improved) == pair["improved"]
        assert score.p == pytest.approx(pair["mcnemar_exact_p"], rel=1e-9, abs=0)
        assert result.blocking == (pair["delta_points"] < 0 and pair["mcnemar_exact_p"] < 0.01)
        if "cost" in folder:
            assert 500 * metric(result, "cost").challenger == pytest.approx(
                new["published_total_cost"]
            )


def test_pass_rates_and_pass_hat_k(corpus, run_cli):
    for suite, answers in expected(corpus, "repeats").items():
        for system, answer in answers["systems"].items():
            shown = run_cli("show", corpus / f"repeats/{suite}/{system}.csv", "--format", "json")
            reward = json.loads(shown.stdout)["scores"][0]
            assert reward["pass_hat_k"] == pytest.approx(answer["computed"]["pass_hat_k"], abs=1e-6)
            if suite == "terminal-bench":
                assert reward["by_repeat"] == answer["published_accuracy_per_trial"]
                assert reward["mean"] == answer["mean_of_published"]
            else:
                assert reward["pass_hat_k"] == pytest.approx(
                    answer["published_pass_hat_k"], abs=5e-4
                )


def test_intervals_between_systems(corpus):
    folder = corpus / "repeats/terminal-bench"
    for pair in expected(corpus, "repeats")["terminal-bench"]["pairs"]:
        result = compare(folder / f"{pair['baseline']}.csv", folder / f"{pair['challenger']}.csv")
        reward = metric(result, "reward")
        assert [reward.difference, *reward.interval] == pytest.approx(
            [pair["delta"], *pair["ci95"]], abs=1e-6
        )
        assert result.blocking == (pair["delta"] < -0.05)


def test_single_trials_of_one_system(corpus):
    answers = expected(corpus, "repeats")["terminal-bench"]
    runs = {
        name: trials(corpus / f"repeats/terminal-bench/{name}.csv") for name in answers["systems"]
    }
    for pair in answers["same_system_trial_pairs"]:
        old, new = (
            runs[pair["system"]][pair[side]] for side in ("baseline_trial", "challenger_trial")
        )
        assert metric(compare(old, new), "reward").p == pytest.approx(pair["mcnemar_exact_p"])


def test_two_trials_against_two_others_rarely_block(corpus):
    blocked = []
    for path in sorted((corpus / "repeats").glob("*/*.csv")):
        for old, new in itertools.permutations(itertools.combinations(trials(path), 2), 2):
            if not {run.repeat for run in old} & {run.repeat for run in new}:
                blocked.append(compare(old, new).blocking)
    assert len(blocked) == 126
    assert sum(blocked) <= 0.05 * len(blocked)
