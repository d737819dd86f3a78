from pathlib import Path

import numpy as np
import pytest

from assay.exhibits import Note
from assay.report.answer import Answer
from assay.report.text import summary
from assay.report.words import column_of_numbers
from assay.search.trials import Entry, Ingredient


def story(result):
    answer = Answer.of(result)
    return " ".join([answer.verdict, *answer.sentences])


def test_it_names_the_winner_its_lead_its_interval_and_the_gap(result):
    told = story(result)
    assert "best model is ridge" in told
    assert "RMSE is 6, which is 25% better than the 8" in told
    assert "between 5.5 and 6.5" in told
    assert "scored 5.8; the final figure is 0.2 worse, a gap that chance can explain" in told


def test_a_gap_beyond_the_interval_is_called_out(result):
    result.leaderboard[0] = Entry("ridge", "scored", 4.0, trials=9)
    assert "2 worse. Validation flattered it" in story(result)


def test_a_loss_to_the_baseline_is_not_called_a_win(result):
    result.baseline = {"rmse": 5.0}
    assert "20% worse than the 5" in story(result)


def test_a_score_that_rises_has_no_percentage(result):
    result.metric, result.higher_is_better = "lift", True
    result.metrics["lift"], result.baseline["lift"] = 6.0, 8.0
    assert "which is worse than the 8" in story(result)
    assert "0.2 better" in story(result)


def test_a_blend_is_named_by_its_heaviest_parts(result):
    result.best, result.recipe = "blend", [Ingredient("knn", {}, 0.3), Ingredient("ridge", {}, 0.7)]
    assert "is a blend of ridge and knn." in story(result)


def test_a_finding_opens_the_report_and_a_count_is_no_score(result):
    result.metric, result.metrics, result.headline = "rules", {"rules": 186}, ["rules"]
    result.baseline, result.notes = {}, [Note("Tea goes with milk.", finding=True)]
    assert story(result) == "Tea goes with milk. The result comes from ridge, on 200 held-out rows."
    assert Answer.of(result).notes == []


def test_many_failures_take_one_line_of_the_summary(result):
    before = len(summary(result, Path("out")))
    result.leaderboard += [Entry(f"a{n}", "failed", reason="one\ntwo") for n in range(20)]
    assert len("\n".join(summary(result, Path("out"))).splitlines()) == before + 1


@pytest.mark.parametrize(
    ("values", "written"),
    [
        ([1999, 2024], ["1999", "2024"]),
        ([12345.678, 5, np.nan], ["12,346", "5", ""]),
        ([0.5, 0.25], ["0.50", "0.25"]),
        ([1 / 3, 1e-9, np.inf], ["0.3333", "1e-09", "∞"]),
        ([2.5e-12, 0], ["2.5e-12", "0"]),
    ],
)
def test_a_column_shares_its_decimals_and_hides_no_small_number(values, written):
    assert column_of_numbers(np.array(values, float)) == written
