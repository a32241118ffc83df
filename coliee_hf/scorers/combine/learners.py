"""What the learned ranker fits. Each table holds one query's documents, and a target each."""

import json
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any

import numpy as np

from coliee_hf.cache import cached, digest, digest_source
from coliee_hf.portable.errors import ColieeError
from coliee_hf.scorers.combine.trees import rewritten


def _kept[T](learn: Callable[..., T]) -> Callable[..., T]:
    """Cache what is learned by its inputs, so that trying another cutoff fits nothing."""

    @wraps(learn)
    def learned(tables: list[np.ndarray], targets: list[np.ndarray], *options: Any) -> T:
        arrays = (np.ascontiguousarray(array).tobytes() for array in (*tables, *targets))
        key = digest(
            digest_source("scorers/combine/learners.py"), learn.__name__, repr(options), *arrays
        )
        (value,) = cached(
            [key], lambda _: [(0, json.dumps(learn(tables, targets, *options)).encode())]
        )
        return json.loads(value)

    return learned


def log_softmax(scores: np.ndarray, sizes: list[int]) -> np.ndarray:
    """Within each of the lists, of these sizes, that lie end to end in `scores`."""
    starts = np.cumsum([0, *sizes[:-1]])
    scores = scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)
    return scores - np.repeat(np.log(np.add.reduceat(np.exp(scores), starts)), sizes)


@_kept
def linear(
    tables: list[np.ndarray], targets: list[np.ndarray], penalty: float, listwise: bool
) -> tuple[list[float], float]:
    """Weights and bias, by softmax within each table or by logistic regression on all rows."""
    from scipy.optimize import minimize
    from scipy.special import expit

    rows, target = np.vstack(tables), np.concatenate(targets).astype(float)
    centre, spread = rows.mean(axis=0), rows.std(axis=0)
    spread = np.where(spread > 1e-9, spread, np.inf)
    rows = np.column_stack([(rows - centre) / spread, np.ones(len(rows))])
    sizes = [len(table) for table in tables]
    mass = np.array([own.sum() for own in targets], dtype=float)
    if listwise:
        target /= np.repeat(mass.clip(min=1), sizes)

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = rows @ weights
        if listwise:
            scores = log_softmax(scores, sizes)
            loss, fitted = -target @ scores, np.exp(scores) * np.repeat(mass > 0, sizes)
        else:
            loss, fitted = np.logaddexp(0, scores).sum() - target @ scores, expit(scores)
        return loss + penalty / 2 * weights @ weights, (fitted - target) @ rows + penalty * weights

    best = minimize(objective, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B").x
    weights = best[:-1] / spread
    return weights.tolist(), float(best[-1] - centre @ weights)


@_kept
def fit_trees(tables: list[np.ndarray], targets: list[np.ndarray], rounds: int, seed: int) -> str:
    """Boosted trees, in LightGBM's text format."""
    lightgbm = _lightgbm()
    rows = np.vstack(tables)
    options = {
        "objective": "binary",
        "learning_rate": 0.03,
        "num_leaves": 15,
        "min_data_in_leaf": int(np.clip(len(rows) // 50, 2, 50)),
        "feature_fraction": 0.5,
        "bagging_fraction": 0.8,
        "bagging_freq": 1,
        "lambda_l2": 10,
        "max_bin": 63,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": 1,
        "seed": seed,
        "verbosity": -1,
    }
    dataset = lightgbm.Dataset(rows, np.concatenate(targets), params={"num_threads": 1})
    return lightgbm.train(options, dataset, rounds).model_to_string()


def predict(trees: str, rows: np.ndarray, contributions: bool = False) -> np.ndarray:
    """Each row's log-odds, as one column or as each feature's share and then the bias.

    It is cached because importing LightGBM takes as long as the rest of a repeated run.
    """

    def compute(_: list[int]) -> list[tuple[int, bytes]]:
        # One thread: on macOS, several can crash beside torch's own OpenMP.
        options = {"raw_score": True, "pred_contrib": contributions, "num_threads": 1}
        return [(0, _forest(trees, rows.shape[1]).predict(rows, **options).tobytes())]

    key = digest(
        digest_source("scorers/combine/learners.py"), trees, repr(contributions), rows.tobytes()
    )
    return np.frombuffer(cached([key], compute)[0]).reshape(len(rows), -1)


@lru_cache(maxsize=8)
def _forest(trees: str, features: int) -> Any:
    return _lightgbm().Booster(model_str=rewritten(trees, features))


def _lightgbm() -> Any:
    try:
        import lightgbm
    except OSError as error:
        raise ColieeError(
            f"LightGBM does not load: {error} It needs OpenMP; on a Mac: brew install libomp"
        ) from error
    return lightgbm
