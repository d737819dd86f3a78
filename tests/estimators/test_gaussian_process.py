import numpy as np
import pytest
from scipy.special import softmax
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import r2_score

from assay.estimators import gaussian_process
from assay.estimators.gaussian_process import GaussianProcess
from assay.estimators.lattice import SOFTENING
from assay.estimators.learned_kernel import LearnedKernel


def gram(kernel, a, b):
    a, b = kernel.points(a), kernel.points(b)
    return kernel(np.sqrt(((a[:, None] - b) ** 2).sum(axis=2) + SOFTENING))


def test_the_gradient_is_that_of_refitting_without_each_row():
    random = np.random.default_rng(0)
    x, target = random.normal(size=(14, 2)), random.normal(size=(14, 2))
    weights, kernel = random.uniform(0.5, 2, 14), LearnedKernel(x, 3, 2, random)
    start = kernel._params + random.normal(0, 0.3, len(kernel._params))

    def loss(params):
        kernel._params = params
        kernel._unpack()
        full, errors = gram(kernel, x, x) + np.diag(kernel.noise / weights), []
        for row, rest in enumerate(~np.eye(14, dtype=bool)):
            fitted = full[row, rest] @ np.linalg.solve(full[rest][:, rest], target[rest])
            errors.append(weights[row] * (target[row] - fitted) ** 2)
        return target.size / 2 * np.log(np.mean(errors))

    expected = [(loss(start + s) - loss(start - s)) / 2e-4 for s in np.eye(len(start)) * 1e-4]
    loss(start)
    np.testing.assert_allclose(kernel._gradient(x, target, weights), expected, atol=3e-3)


def test_the_mean_is_kernel_ridges():
    random = np.random.default_rng(0)
    x, weights = random.normal(size=(120, 3)), random.uniform(0.5, 1.5, 100)
    y = 50 + np.sin(2 * x[:100, 0]) + random.normal(0, 0.3, 100)
    process = GaussianProcess(0).fit(x[:100], y, weights)
    kernel, centre = process._kernel, np.average(y, weights=weights)
    ridge = KernelRidge(kernel.noise, kernel="precomputed")
    ridge.fit(gram(kernel, x[:100], x[:100]), y - centre, weights / weights.mean())
    expected = centre + ridge.predict(gram(kernel, x[100:], x[:100]))
    # The reference does not round its points to a lattice.
    np.testing.assert_allclose(process.predict(x[100:]), expected, atol=4e-3)


def test_class_shares_approach_the_true_ones():
    random = np.random.default_rng(0)
    x = random.normal(size=(2000, 4))
    true = softmax(np.column_stack([2 * x[:, 0], 1 - x[:, 1] ** 2, np.full(2000, -1)]), axis=1)
    y = (random.random((2000, 1)) > true.cumsum(axis=1)).sum(axis=1)
    scores = GaussianProcess(3).fit(x[:1500], y[:1500]).decision_function(x[1500:])
    assert np.abs(softmax(scores, axis=1) - true[1500:]).mean() < 0.05


@pytest.mark.parametrize(("units", "used"), [(0, 1), (8, 5)], ids=["an input", "an oblique sum"])
def test_it_finds_the_one_direction_that_matters(units, used):
    x = np.random.default_rng(0).normal(size=(900, 20))
    y = np.abs(x[:, :used].sum(axis=1))
    ours = GaussianProcess(0, units=units).fit(x[:600], y[:600])
    fixed = KernelRidge(0.01, kernel="rbf").fit(x[:600], y[:600])
    assert r2_score(y[600:], fixed.predict(x[600:])) < 0.8
    assert r2_score(y[600:], ours.predict(x[600:])) > 0.95


def test_local_experts_agree_with_one_process_and_answer_each_row_alone(monkeypatch):
    x = np.random.default_rng(0).uniform(-2, 2, (1700, 2))
    y = np.sin(3 * x[:, 0]) * x[:, 1]
    whole = GaussianProcess(0, local=True).fit(x[:1500], y[:1500]).predict(x[1500:])
    monkeypatch.setattr(gaussian_process, "EXPERT_ROWS", 300)
    monkeypatch.setattr(gaussian_process, "MOST_EXACT_ROWS", 600)
    experts = GaussianProcess(0, local=True).fit(x[:1500], y[:1500])
    together = experts.predict(x[1500:])
    assert len(experts._experts) > 10 and r2_score(whole, together) > 0.999
    alone = [experts.predict(row[None])[0] for row in x[1500:1520]]
    np.testing.assert_allclose(alone, together[:20], atol=1e-9)


@pytest.mark.filterwarnings("ignore:Number of distinct clusters")
def test_a_crowded_region_is_not_misled_by_a_file_sorted_by_its_target():
    x, y = np.tile([[0.0], [1.0]], (2000, 1)), np.sort(np.random.default_rng(0).random(4000))
    predicted = GaussianProcess(0).fit(x, y).predict(x[:2])
    assert predicted == pytest.approx([y[::2].mean(), y[1::2].mean()], abs=0.04)
