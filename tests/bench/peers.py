"""Time one peer on one task, and print the time and the answer as JSON.

    python peers.py TASK [DATA.csv]

The benchmark `peers` runs this in a throwaway environment.
"""

from __future__ import annotations

import json
import sys
import time
import warnings
from collections.abc import Callable

import numpy as np

Answer = dict[str, object]


def best_of(runs: int, work: Callable[[], Answer]) -> Answer:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return {**answer, "seconds": min(times)}


def celerite(x: np.ndarray, y: np.ndarray) -> Answer:
    """Its Matérn 3/2 term is a limit of another; `eps` says how near."""
    import celerite2

    places, kernel = x[:, 0].copy(), celerite2.terms.Matern32Term(sigma=1, rho=10, eps=1e-5)

    def work() -> Answer:
        process = celerite2.GaussianProcess(kernel)
        process.compute(places, diag=0.01, check_sorted=False)
        return {"log_likelihood": float(process.log_likelihood(y))}

    return best_of(9, work)


def libkriging(x: np.ndarray, y: np.ndarray) -> Answer:
    import pylibkriging

    # The borehole has no noise, and without a nugget libKriging is both faster and likelier there.
    kernel, noise = ("matern3_2", "nugget") if x.shape[1] == 1 else ("matern5_2", None)

    def work() -> Answer:
        model = pylibkriging.Kriging(y, np.asfortranarray(x), kernel, noise=noise)
        nugget = model.nugget() / model.sigma2() if noise else 0
        return {"lengthscales": model.theta().ravel().tolist(), "nugget": nugget}

    return best_of(2, work)


def scikit(x: np.ndarray, y: np.ndarray) -> Answer:
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

    def work() -> Answer:
        start = np.ptp(x, axis=0) / (50 if x.shape[1] == 1 else 1)
        shape = Matern(start, (1e-5, 1e8), nu=1.5 if x.shape[1] == 1 else 2.5)
        kernel = ConstantKernel() * shape + WhiteKernel(1e-2, (1e-10, 1e1))
        fitted = GaussianProcessRegressor(kernel, normalize_y=True).fit(x, y).kernel_
        scales = np.atleast_1d(fitted.k1.k2.length_scale).tolist()
        return {"lengthscales": scales, "nugget": (fitted.k2.noise_level + 1e-10) / fitted.k1.k1.constant_value}

    return best_of(1, work)


def scikit_restarted(x: np.ndarray, y: np.ndarray) -> Answer:
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

    def work() -> Answer:
        kernel = ConstantKernel() * Matern(np.ptp(x, axis=0), nu=2.5) + WhiteKernel(1e-2, (1e-10, 1e1))
        GaussianProcessRegressor(kernel, normalize_y=True, n_restarts_optimizer=5, random_state=0).fit(x, y)
        return {}

    return best_of(2, work)


def het_gp() -> Answer:
    """On the motorcycle data that it ships, which it returns, with the density of row i left out in fold i mod 10."""
    from hetgpy import hetGP
    from hetgpy.example_data import mcycle

    data = mcycle()
    x, y = np.asarray(data["times"], float).reshape(-1, 1), np.asarray(data["accel"], float)
    fold = np.arange(len(y)) % 10

    def fit(rows: np.ndarray) -> hetGP:
        model = hetGP()
        model.mleHetGP(x[rows], y[rows], covtype="Matern5_2")
        return model

    def surprise(k: int) -> float:
        band = fit(fold != k).predict(x[fold == k])
        variance = band["sd2"] + band["nugs"]
        return float(np.mean((y[fold == k] - band["mean"]) ** 2 / variance + np.log(2 * np.pi * variance)) / 2)

    timed = best_of(3, lambda: {"fitted": fit(fold >= 0) is not None})
    return {**timed, "x": x[:, 0].tolist(), "y": y.tolist(), "nlpd": np.mean([surprise(k) for k in range(10)])}


def gp_boost(x: np.ndarray, y: np.ndarray) -> Answer:
    """Vecchia's approximation with 20 neighbours, told the true kernel. The last 10,000 rows are held out."""
    import gpboost

    seen, unseen = slice(-10_000), slice(-10_000, None)

    def work() -> Answer:
        model = gpboost.GPModel(
            gp_coords=x[seen], cov_function="matern", cov_fct_shape=1.5, gp_approx="vecchia", num_neighbors=20
        )
        model.fit(y=y[seen], X=np.ones((len(y[seen]), 1)))
        band = model.predict(gp_coords_pred=x[unseen], X_pred=np.ones((10_000, 1)), predict_var=True)
        half = 1.959964 * np.sqrt(band["var"])
        return {"interval_score": float(np.mean(2 * half + 40 * np.maximum(np.abs(y[unseen] - band["mu"]) - half, 0)))}

    return best_of(1, work)


def auto_ets(_: np.ndarray, y: np.ndarray) -> Answer:
    """The first run, which may compile, is never the best."""
    from statsforecast.models import AutoETS

    def work() -> Answer:
        band = AutoETS(season_length=12).forecast(y, h=18, level=[95])
        return {"rows": [{"lower": lower, "upper": upper} for lower, upper in zip(band["lo-95"], band["hi-95"])]}

    return best_of(5, work)


def fractional_path() -> Answer:
    """2^20 steps at H = 0.3 by circulant embedding, with the spectrum ready."""
    import scipy.fft

    n, power = 2**20, 0.6
    lags = np.arange(n + 1.0)
    row = (np.abs(lags - 1) ** power - 2 * lags**power + (lags + 1) ** power) / 2
    spectrum = scipy.fft.rfft(np.concatenate([row, row[-2:0:-1]])).real
    amplitudes = np.sqrt(spectrum * n) * n ** (-power / 2)
    amplitudes[[0, -1]] *= np.sqrt(2)
    generator = np.random.default_rng(1)
    paths: list[np.ndarray] = []

    def work() -> Answer:
        normals = generator.standard_normal(2 * n + 2).view(complex)
        paths[:] = [np.cumsum(scipy.fft.irfft(normals * amplitudes)[:n])]
        return {}

    return {**best_of(9, work), "ml": float(np.sum(np.diff(paths[0]) ** 2))}


def main() -> None:
    warnings.simplefilter("ignore")
    alone: dict[str, Callable[[], Answer]] = {"numpy": fractional_path, "hetgpy": het_gp}
    if sys.argv[1] in alone:
        answer = alone[sys.argv[1]]()
    else:
        table = np.loadtxt(sys.argv[2], delimiter=",", skiprows=1)
        peers: dict[str, Callable[[np.ndarray, np.ndarray], Answer]] = {
            "celerite2": celerite,
            "GPBoost": gp_boost,
            "libKriging": libkriging,
            "scikit-learn": scikit,
            "scikit-learn, five restarts": scikit_restarted,
            "statsforecast": auto_ets,
        }
        answer = peers[sys.argv[1]](table[:, :-1], table[:, -1].copy())
    print(json.dumps(answer))


if __name__ == "__main__":
    main()
