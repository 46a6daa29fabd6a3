import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.datasets import load_digits
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge as ExactKernelRidge
from sklearn.linear_model import Ridge, RidgeClassifierCV
from sklearn.metrics import balanced_accuracy_score
from sklearn.svm import SVC

from pixrex.models import kernel_ridge, solving, svm
from pixrex.models.evaluation import score_test
from pixrex.models.kernel_ridge import KernelRidge
from pixrex.models.linear import Linear
from pixrex.models.tuning import tune
from pixrex.parallel import serial_blas
from pixrex.settings.evolve import EvolveSettings
from pixrex.training.classifiers import fit_classifier

PIXELS, LABELS = load_digits(return_X_y=True)
TRAIN, TEST = PIXELS[:700], PIXELS[700:]


@pytest.mark.parametrize("classes", [2, 3, 10])
@pytest.mark.parametrize("precomputed_rows", [0, 1000])
def test_the_svm_predicts_as_scikit_learns(classes, precomputed_rows, monkeypatch):
    monkeypatch.setattr(svm, "_MOST_PRECOMPUTED_ROWS", precomputed_rows)
    targets = LABELS[:700] % classes
    decision = svm.Svm.fit(TRAIN, targets).decide(TEST)
    oracle = SVC(C=10).fit(TRAIN, targets)
    assert np.array_equal(decision.targets, oracle.predict(TEST))
    if classes == 2:
        np.testing.assert_allclose(decision.scores[:, 1], oracle.decision_function(TEST), atol=5e-3)


def fit_kernel_ridge(jobs=1, augmentations=0):
    def featurize(rows, augmentation):
        return TRAIN[rows] + augmentation * np.random.default_rng(augmentation).normal(
            size=(len(rows), 64)
        )

    with serial_blas():
        return KernelRidge.fit(featurize, LABELS[:700], augmentations, 0, jobs)


def test_with_every_row_a_landmark_kernel_ridge_is_exact():
    signs = 2 * np.eye(10)[LABELS[:700]] - 1
    gamma = fit_kernel_ridge().gamma / TRAIN.var(axis=0).sum()
    oracle = ExactKernelRidge(solving.PENALTY, kernel="rbf", gamma=gamma)
    expected = oracle.fit(TRAIN, signs - signs.mean(axis=0)).predict(TEST) + signs.mean(axis=0)
    np.testing.assert_allclose(fit_kernel_ridge().decide(TEST).scores, expected, atol=0.005)


def test_landmarks_give_ridge_on_scikit_learns_nystroem_features():
    points = (TRAIN - TRAIN.mean(axis=0)) / 35
    signs = 2 * np.eye(10)[LABELS[:700]] - 1
    features = Nystroem(gamma=1, n_components=300, random_state=0).fit(points)
    oracle = Ridge(solving.PENALTY, fit_intercept=False)
    oracle.fit(features.transform(points), signs - signs.mean(axis=0))
    solution = solving.solve_on_landmarks(features.components_, 1, points, LABELS[:700], 1)
    expected = oracle.predict(features.transform(points)) + signs.mean(axis=0)
    np.testing.assert_allclose(solution.scores(points), expected, atol=0.005)


def test_fewer_landmarks_lose_little_and_jobs_change_nothing(monkeypatch):
    exact = np.mean(fit_kernel_ridge().decide(TEST).targets == LABELS[700:])
    monkeypatch.setattr(kernel_ridge, "MOST_LANDMARKS", 300)
    monkeypatch.setattr(kernel_ridge, "AXES", 30)
    one, three = fit_kernel_ridge(1, augmentations=3), fit_kernel_ridge(3, augmentations=3)
    assert one.landmarks.shape == (300, 30)
    assert np.array_equal(one.weights, three.weights)
    assert np.mean(one.decide(TEST).targets == LABELS[700:]) > exact - 0.01


def test_tuning_narrows_the_kernel_and_drops_copies_only_where_that_is_needed():
    rng = np.random.default_rng(0)
    stripes = np.arange(600) % 21
    points = (stripes[:, None] - 10 + rng.normal(0, 0.1, (600, 1))) / stripes.std()
    assert tune(np.vstack([points, points + 0.4]), stripes, 0)[1] is False
    assert tune(np.vstack([points, points + 0.001]), stripes, 0) == (1.0, True)
    assert tune(points, (stripes > 9).astype(int), 0) == (0.3, True)


@pytest.mark.parametrize(
    ("count", "asked", "augmentations"),
    [(20, None, 16), (500, None, 8), (900, None, 4), (20, 2, 2)],
)
def test_a_small_set_gets_more_copies_and_bolder_ones(count, asked, augmentations, monkeypatch):
    monkeypatch.setattr(KernelRidge, "fit", lambda *arguments: arguments)
    images, settings = PIXELS[:count].reshape(-1, 8, 8), EvolveSettings(distortions=asked)
    featurize, _, made, *_ = fit_classifier(lambda rows, _: rows, images, LABELS[:count], settings)
    assert made == augmentations
    same, slight, bold = (np.abs(featurize(np.arange(count), n) - images).mean() for n in (0, 4, 5))
    assert same == 0 < 1.3 * slight < bold


def test_the_linear_classifier_is_ridge():
    alphas = TRAIN.var(axis=0).sum() * np.logspace(-3, 2, 11)
    oracle = RidgeClassifierCV(alphas).fit(TRAIN, LABELS[:700])
    assert np.array_equal(
        Linear.fit(TRAIN, LABELS[:700]).decide(TEST).targets, oracle.predict(TEST)
    )


def test_scores_agree_with_scikit_learn_and_scipy():
    rng = np.random.default_rng(0)
    truth = rng.choice(["+", "01", "NA"], 200, p=[0.8, 0.15, 0.05])
    predicted = np.where(rng.random(200) < 0.7, truth, "+")
    scores = score_test(truth, predicted)
    interval = binomtest(int((truth == predicted).sum()), 200).proportion_ci(method="wilson")
    assert scores["balanced_accuracy"] == pytest.approx(balanced_accuracy_score(truth, predicted))
    assert scores["test_interval"] == pytest.approx(list(interval))
