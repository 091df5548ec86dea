"""Compare the anomaly scores of `train-graph` with nearest neighbours and an isolation forest.

    python anomalies.py [--dirty 0.03] TRAIN_GRAPH SET.npz... [-- FLAGS FOR TRAINING]

A set holds the rows as X, and y marks the anomalies, as in ADBench. At most 20,000 rows
are drawn from it. Every second ordinary row trains, and the others are scored. With --dirty,
anomalies join the training rows until they make up that share, or half of them are gone.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

Numbers = NDArray[np.float64]
Mask = NDArray[np.bool_]


def split(path: Path, dirty: float) -> tuple[Numbers, Numbers, Mask]:
    """Return the training rows, the others, and which of those are anomalies."""
    with np.load(path) as data:
        drawn = np.random.default_rng(0).permutation(len(data["X"]))[:20_000]
        rows, anomalous = data["X"][drawn].astype(float), data["y"].ravel()[drawn] == 1
    ordinary, anomalies = np.flatnonzero(~anomalous)[::2], np.flatnonzero(anomalous)
    mixed_in = anomalies[: min(round(len(ordinary) * dirty / (1 - dirty)), len(anomalies) // 2)]
    trains = np.isin(np.arange(len(rows)), np.concatenate([ordinary, mixed_in]))
    return rows[trains], rows[~trains], anomalous[~trains]


def strata(command: Path, flags: list[str], training: Numbers, new: Numbers) -> Numbers:
    """Return the columns score and anomaly."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "training.npy"), training)
        np.save(Path(folder, "new.npy"), new)
        for words in (
            ["-data", "training.npy", "-out", "run", *flags],
            ["score", "-run", "run", "-in", "new.npy", "-out", "scores.csv"],
        ):
            subprocess.run([command.resolve(), *words, "-quiet"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        return np.loadtxt(Path(folder, "scores.csv"), delimiter=",", skiprows=1)


def peers(training: Numbers, new: Numbers) -> list[Numbers]:
    scaler = StandardScaler().fit(training)
    distances, _ = NearestNeighbors(n_neighbors=5).fit(scaler.transform(training)).kneighbors(scaler.transform(new))
    return [distances.mean(axis=1), -IsolationForest(random_state=0).fit(training).score_samples(new)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", type=Path)
    parser.add_argument("sets", nargs="+", help="the .npz files, and after -- any flags for training")
    parser.add_argument("--dirty", type=float, default=0)
    args = parser.parse_args()
    paths = [Path(word) for word in args.sets if word.endswith(".npz")]
    flags = [word for word in args.sets if not word.endswith(".npz")]

    print(f"{'AUC':16}{'Strata':>12}{'neighbours':>12}{'forest':>12}{'false alarms':>14}{'seconds':>10}")
    results = []

    def show(name: str, figures: list[float]) -> None:
        print("{:16}{:12.4f}{:12.4f}{:12.4f}{:14.2%}{:10.1f}".format(name, *figures), flush=True)

    for path in paths:
        training, new, anomalous = split(path, args.dirty)
        start = time.monotonic()
        scores, flagged = strata(args.command, flags, training, new).T
        seconds = time.monotonic() - start
        areas = [roc_auc_score(anomalous, values) for values in (scores, *peers(training, new))]
        results.append([*areas, flagged[~anomalous].mean(), seconds])
        show(path.stem, results[-1])
    show("mean", list(np.mean(results, axis=0)))


if __name__ == "__main__":
    main()
