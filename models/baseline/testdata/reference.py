"""Writes reference.json: scikit-learn's results on the inputs that the Go tests make.

Run it in this folder: python reference.py
"""

import json
from typing import Any

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.manifold import LocallyLinearEmbedding
from sklearn.neighbors import NearestNeighbors

Array = NDArray[np.float64]
QUERIES = 4


def uniform(rows: int, cols: int, state: int) -> Array:
    """The minimal standard generator, which is as short in Go."""
    values = []
    for _ in range(rows * cols):
        state = state * 48271 % 2147483647
        values.append(state / 2147483647)
    return np.array(values).reshape(rows, cols)


def linear_models(x: Array) -> dict[str, Any]:
    train, test = x[QUERIES:], x[:QUERIES]
    targets = train[:, :2] + uniform(len(train), 2, 77)
    labels = np.argmax(train[:, :3] + uniform(len(train), 3, 99), axis=1)
    pca = PCA(3, svd_solver="full").fit(train)
    residual = test - pca.inverse_transform(pca.transform(test))
    distances, rows = NearestNeighbors(n_neighbors=3, metric="cosine").fit(train).kneighbors(test)
    results = {
        "PCA": pca.transform(test),
        "Variances": pca.explained_variance_,
        "SquaredError": (residual**2).sum(axis=1).mean(),
        "LSA": TruncatedSVD(3, algorithm="arpack").fit(np.log1p(train)).transform(np.log1p(test)),
        "Ridge": Ridge(2).fit(train, targets).predict(test),
        "Probabilities": LogisticRegression(C=0.5, tol=1e-10, max_iter=10000).fit(train, labels).predict_proba(test),
        "Neighbours": rows,
        "Cosines": 1 - distances,
    }
    if len(train) > train.shape[1]:
        results["LeastSquares"] = LinearRegression().fit(train, targets).predict(test)
    return results


def embedding() -> dict[str, Any]:
    # On a sphere the nearest rows by distance are the nearest by cosine.
    x = uniform(150, 3, 5) * [3, 1, 0] + [-1.5, -0.5, 1]
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    lle = LocallyLinearEmbedding(n_neighbors=8, n_components=2, eigen_solver="dense").fit(x[QUERIES:])
    codes = lle.embedding_
    scale = np.sqrt(len(codes)) * np.sign(codes[np.abs(codes).argmax(axis=0), [0, 1]])
    return {"Train": codes[:10] * scale, "Test": lle.transform(x[:QUERIES]) * scale}


def main() -> None:
    cases = {
        "table": linear_models(uniform(60, 6, 1) * (1 + np.arange(1, 7) / 4)),
        "tall": linear_models(uniform(700, 280, 2) * (1 + 9 / np.arange(1, 281))),
        "wide": linear_models(uniform(40, 1100, 3) * (1 + 9 / np.arange(1, 1101))),
        "counts": linear_models(np.floor(np.maximum(uniform(90, 400, 4) - 0.9, 0) * (40 + 400 / np.arange(1, 401)))),
        "sphere": embedding(),
    }
    flat = {
        f"{case}.{name}": [float(f"{v:.7g}") for v in np.ravel(values)]
        for case, results in cases.items()
        for name, values in results.items()
    }
    with open("reference.json", "w") as out:
        out.write("{\n" + ",\n".join(f'"{key}": {json.dumps(values)}' for key, values in flat.items()) + "\n}\n")
    print("scikit-learn", sklearn.__version__)


if __name__ == "__main__":
    main()
