"""Our table estimators behave as scikit-learn's own do."""

import pytest
from sklearn.utils.estimator_checks import check_estimator

from assay.estimators.anfis import AnfisClassifier, AnfisRegressor
from assay.estimators.bayes_network import TreeAugmentedBayes
from assay.estimators.curves import CurveRegressor
from assay.estimators.gmdh import GmdhClassifier, GmdhRegressor
from assay.estimators.hopfield import HopfieldClassifier
from assay.estimators.layers import GaussianUnits, Memberships
from assay.estimators.lookup import LookupClassifier, LookupRegressor
from assay.estimators.marquardt import MarquardtClassifier, MarquardtRegressor
from assay.estimators.naive_bayes import MixedNaiveBayes
from assay.estimators.quinlan import C45, Id3
from assay.estimators.rule_list import RuleList
from assay.estimators.twoing import TwoingTree

ESTIMATORS = [
    AnfisClassifier(epochs=2),
    AnfisRegressor(epochs=2),
    C45(),
    CurveRegressor(families=("exponential", "power")),
    GaussianUnits(units=5),
    GmdhClassifier(),
    GmdhRegressor(),
    HopfieldClassifier(),
    Id3(),
    LookupClassifier(),
    LookupRegressor(),
    MarquardtClassifier(iterations=10),
    MarquardtRegressor(iterations=10),
    Memberships(),
    MixedNaiveBayes(),
    RuleList(),
    TreeAugmentedBayes(),
    TwoingTree(),
]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda each: type(each).__name__)
def test_it_passes_scikit_learns_checks(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
