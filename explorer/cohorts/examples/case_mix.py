"""Simulated patients' inputs. Each published share is met exactly; which patient has what is random."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from explorer.scoring.inputs import Floats

Columns = dict[str, NDArray[Any]]


def _latent(rng: Generator, n: int, names: Sequence[str], correlations: Mapping[str, float]) -> Columns:
    """Standard normal variables for a Gaussian copula. `correlations` is keyed by two names and a space."""
    matrix = np.eye(len(names))
    for pair, value in correlations.items():
        first, second = map(names.index, pair.split())
        matrix[first, second] = matrix[second, first] = value
    return dict(zip(names, np.linalg.cholesky(matrix) @ rng.standard_normal((len(names), n)), strict=True))


def _quantiles(latent: Floats) -> Floats:
    return (np.argsort(np.argsort(latent)) + 0.5) / len(latent)


def _levels(latent: Floats, weights: Mapping[Any, float]) -> NDArray[Any]:
    """Levels in these proportions, the first going to the lowest of `latent`."""
    edges = np.cumsum(list(weights.values()))
    return np.array(list(weights))[np.searchsorted(edges / edges[-1], _quantiles(latent))]


def _share(latent: Floats, share: float) -> NDArray[np.bool_]:
    return _quantiles(latent) > 1 - share


def _numbers(latent: Floats, at_quantile: Mapping[float, float], step: float) -> Floats:
    """Numbers with these quantiles, rounded up, so that the share at or below each stays exact."""
    values = np.interp(_quantiles(latent), list(at_quantile), list(at_quantile.values()))
    return np.round(np.ceil(values / step) * step, 1)


def sarcoma(rng: Generator, n: int, median_size: float) -> Columns:
    linked = ["size", "necrosis", "invasion", "grade", "depth"]
    pairs = {f"{a} {b}": 0.4 for at, a in enumerate(linked) for b in linked[at + 1 :]}
    z = _latent(rng, n, [*linked, "location"], pairs | {"invasion depth": 0})
    return {
        "size_cm": np.minimum(np.round(median_size * np.exp(0.615 * z["size"]), 1), 100),
        "necrosis": _share(z["necrosis"], 0.5),
        "vascular_invasion": _share(z["invasion"], 0.2),
        "grade": _levels(z["grade"], {1: 5, 2: 18, 3: 33, 4: 44}),
        "depth": _levels(z["depth"], {"superficial": 35, "deep": 65}),
        "location": _levels(z["location"], {"extremity": 205, "trunk": 89}),
    }


def liver(rng: Generator, n: int) -> Columns:
    z = _latent(rng, n, ["count", "size", "interval", "bilobar", "nodes", "cea", "aside"], {})
    count = _levels(z["count"], {1: 137, 2: 75, 3: 38, 4: 24, 5: 14, 6: 9, 8: 8})
    aside = _levels(z["aside"], {"": 243, "margin": 31, "extrahepatic": 31})
    interval = {0: 0, 0.25: 0, 132 / 305: 12, 235 / 305: 30, 0.95: 60, 1: 120}
    return {
        "tumour_count": count,
        "size_cm": _numbers(z["size"], {0: 0.5, 0.5: 4, 0.88: 8, 1: 16}, 0.1),
        "interval_months": _numbers(z["interval"], interval, 0.1),
        "bilobar": _share(z["bilobar"], 0.35),
        "positive_margin": aside == "margin",
        "extrahepatic": aside == "extrahepatic",
        "node_positive_primary": _share(z["nodes"], 154 / 305),
        "cea": _numbers(z["cea"], {0: 1, 0.5: 15, 0.75: 60, 0.9: 200, 1: 1000}, 1),
    }


def thyroid(rng: Generator, n: int) -> Columns:
    names = ["age", "male", "size", "extension", "braf", "tert", "classical", "nodes", "distant", "burden"]
    correlations = {"extension nodes": 0.4, "extension braf": 0.4, "braf nodes": 0.25, "size extension": 0.2}
    correlations |= {"classical braf": 0.65, "classical nodes": 0.5, "classical extension": 0.45}
    z = _latent(rng, n, names, correlations | {"age extension": 0.3, "distant extension": 0.3})
    extension = {"none": 268, "microscopic": 86, "adjacent_organs": 9, "prevertebral_or_vessels": 1}
    histology = {"follicular_variant": 81, "classical": 257, "tall_cell": 25, "diffuse_sclerosing": 1}
    return {
        "age": np.clip(np.round(45.8 + 15 * z["age"]), 15, 90),
        "sex": _levels(z["male"], {"female": 271, "male": 93}),
        "size_cm": _numbers(z["size"], {0: 0.4, 0.05: 1, 145 / 364: 2, 0.8: 4, 1: 8}, 0.1),
        "extension": _levels(z["extension"], extension),
        "histology": _levels(z["classical"], histology),
        "braf": _share(z["braf"], 216 / 364),
        "tert": _share(z["tert"], 1 / 364),
        "nodes": _levels(z["nodes"], {"n0": 215, "n1a": 95, "n1b": 54}),
        "distant_metastasis": _share(z["distant"], 6 / 364),
        "node_burden": np.where(
            _share(z["nodes"], 149 / 364) & _share(z["burden"], 0.35), "extensive", "small"
        ),
        "incomplete_resection": np.zeros(n, dtype=bool),
        "vascular_invasion": np.zeros(n, dtype=bool),
        "postoperative_finding": np.full(n, "none"),
    }
