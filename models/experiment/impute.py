"""Hide a fifth of a table's cells, and compare `train-graph impute` with scikit-learn's imputers.

    python impute.py TRAIN_GRAPH TABLE.csv [--seeds 1 2 3] [--validate] [-- FLAGS FOR TRAINING]

Every method sees only the table with its gaps. Numbers are judged by the root mean
squared error in standard deviations of their column, and categories by the share that
is wrong. With --validate, another tenth is hidden and judged, and the fifth never is.
"""

import argparse
import csv
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer

Cells = NDArray[np.str_]
Mask = NDArray[np.bool_]


def read(path: Path) -> tuple[list[str], Cells]:
    with path.open(newline="") as file:
        header, *rows = csv.reader(file)
    cells = np.array(rows, dtype="U64")
    cells[cells == "NA"] = ""
    return header, cells


def numeric(column: Cells) -> bool:
    try:
        column[column != ""].astype(float)
    except ValueError:
        return False
    return True


def by_scikit_learn(imputer: SimpleImputer | KNNImputer | IterativeImputer, gaps: Cells) -> Cells:
    """Impute standardised numbers and one-hot categories, and take the largest of the latter."""
    blocks, scales = [], []
    for column in gaps.T:
        if numeric(column):
            values = np.where(column == "", "nan", column).astype(float)
            scales.append(np.array([np.nanmean(values), np.nanstd(values)]))
            blocks.append(((values - scales[-1][0]) / scales[-1][1])[:, None])
        else:
            scales.append(np.unique(column[column != ""]))
            blocks.append(np.where((column == "")[:, None], np.nan, column[:, None] == scales[-1]))
    filled = np.split(imputer.fit_transform(np.hstack(blocks)), np.cumsum([b.shape[1] for b in blocks])[:-1], axis=1)
    columns = [
        (block[:, 0] * scale[1] + scale[0]).astype(str) if numeric(column) else scale[block.argmax(axis=1)]
        for column, block, scale in zip(gaps.T, filled, scales, strict=True)
    ]
    return np.array(columns).T


def by_strata(command: str, flags: list[str], header: list[str], gaps: Cells) -> Cells:
    with tempfile.TemporaryDirectory() as folder:
        table, run, filled = (Path(folder, name) for name in ("gaps.csv", "run", "filled.csv"))
        with table.open("w", newline="") as file:
            csv.writer(file).writerows([header, *gaps])
        for arguments in (["-data", table, "-out", run, *flags], ["impute", "-run", run, "-in", table, "-out", filled]):
            done = subprocess.run([command, *map(str, arguments)], capture_output=True, text=True, check=False)
            if done.returncode:
                raise SystemExit(done.stderr)
        return read(filled)[1]


def errors(truth: Cells, filled: Cells, judged: Mask) -> tuple[float, float]:
    squares, wrong = [], []
    for column, guesses, hidden in zip(truth.T, filled.T, judged.T, strict=True):
        if numeric(column):
            deviation = column[column != ""].astype(float).std()
            squares.extend(((column[hidden].astype(float) - guesses[hidden].astype(float)) / deviation) ** 2)
        else:
            wrong.extend(column[hidden] != guesses[hidden])
    return float(np.sqrt(np.mean(squares))), float(np.mean(wrong)) if wrong else float("nan")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command")
    parser.add_argument("table", type=Path)
    parser.add_argument("flags", nargs="*", default=["-model", "table-rbm"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    parser.add_argument("--validate", action="store_true")
    options = parser.parse_intermixed_args()
    warnings.filterwarnings("ignore", message=".*Early stopping criterion")

    header, truth = read(options.table)
    results: dict[str, list[tuple[float, float]]] = {}
    for seed in options.seeds:
        draws = np.random.default_rng(seed).random(truth.shape)
        low, high = (0.2, 0.3) if options.validate else (0.0, 0.2)
        gaps, judged = np.where(draws < high, "", truth), (low <= draws) & (draws < high) & (truth != "")
        for name, filled in {
            "column means": by_scikit_learn(SimpleImputer(), gaps),
            "KNNImputer": by_scikit_learn(KNNImputer(), gaps),
            "IterativeImputer": by_scikit_learn(IterativeImputer(random_state=seed), gaps),
            "train-graph impute": by_strata(options.command, options.flags, header, gaps),
        }.items():
            results.setdefault(name, []).append(errors(truth, filled, judged))
    for name, figures in results.items():
        (numbers, categories), spread = np.mean(figures, axis=0), np.std(figures, axis=0)
        print(f"{name:20} numbers {numbers:.3f} ± {spread[0]:.3f}  categories {categories:.3f} ± {spread[1]:.3f}")


if __name__ == "__main__":
    main()
