import numpy as np
import pytest
from sklearn.metrics import r2_score

from assay.estimators.network import Network


@pytest.mark.parametrize("classes", [0, 3])
def test_the_gradient_agrees_with_finite_differences(classes):
    random = np.random.default_rng(0)
    x = random.normal(size=(9, 3)).astype(np.float32)
    y = np.arange(9) % 3 if classes else random.normal(size=9)
    network = Network(classes, [0, 2], width=5, depth=2)
    target = network._begin(3, y, random)
    network._flat = random.normal(0, 0.7, network._flat.size).astype(np.float32)
    gradient, start = np.zeros_like(network._flat), network._flat
    network._backward(x, target, 1 / 9, [np.ones((9, 5), np.float32)] * 2, network._views(gradient))

    def loss(shift):
        return network._loss(start + shift, x, y, None) / (1 if classes else 2 * y.var())

    steps = np.eye(len(start), dtype=np.float32) * 0.004
    np.testing.assert_allclose([(loss(s) - loss(-s)) / 0.008 for s in steps], gradient, atol=5e-3)


def test_embeddings_fit_a_sharp_effect_that_plain_layers_miss():
    x = np.random.default_rng(0).uniform(-2, 2, (1000, 1))
    y = np.sin(14 * x[:, 0])
    fitted = [Network(0, embedded, 32, frequency=2, epochs=25).fit(x, y) for embedded in ([], [0])]
    plain, embedded = (r2_score(y, network.predict(x)) for network in fitted)
    assert plain < 0.5 < 0.9 < embedded
