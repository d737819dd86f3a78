import numpy as np

from assay.data.imputation import GaussianImputer


def test_gaps_get_their_conditional_expectation_even_if_other_values_decide_what_is_missing():
    random = np.random.default_rng(0)
    first = random.normal(10, 2, 4000)
    values = np.column_stack([first, 3 * first + random.normal(0, 2, 4000)])
    values[first > 11, 1] = np.nan
    filled = GaussianImputer(values)(np.array([[13, np.nan], [np.nan, np.nan], [1, 2]]))
    np.testing.assert_allclose(filled, [[13, 39], [10, 30], [1, 2]], rtol=0.02)
