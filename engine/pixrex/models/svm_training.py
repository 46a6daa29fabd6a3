"""Training the SVM."""

import numpy as np

from pixrex.arrays import Floats, Integers
from pixrex.models.svm import Svm, rbf_kernel, squared_lengths

C = 10.0


def fit_svm(features: Floats, targets: Integers, gamma_rule: str) -> Svm:
    from sklearn.svm import SVC

    variance = float(features.var()) if gamma_rule == "scale" else 1.0
    gamma = 1 / (features.shape[1] * (variance or 1.0))
    centre = features.mean(axis=0, dtype=np.float64).astype(np.float32)
    centred = (features - centre).astype(np.float32)
    kernel = rbf_kernel(centred, centred, squared_lengths(centred), gamma)
    solved = SVC(C=C, kernel="precomputed").fit(kernel, targets)
    classes = len(solved.classes_)
    own = targets[solved.support_]
    coefficients = np.zeros((len(own), classes), np.float32)
    coefficients[own[:, None] != np.arange(classes)] = np.abs(solved.dual_coef_.T).ravel()
    intercepts = np.zeros((classes, classes))
    intercepts[np.triu_indices(classes, 1)] = solved.intercept_ * (-1 if classes == 2 else 1)
    bounds = np.cumsum([0, *solved.n_support_])
    return Svm(
        gamma, centre, centred[solved.support_], bounds, coefficients, intercepts - intercepts.T
    )
