"""Writes the files in this folder with the libraries that people make them with.

Run it here, with numpy, scipy, pyarrow, openpyxl and pillow installed. The
tests in dataset/files state the same values by the formulas below.
"""

import datetime
import decimal
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.io
import scipy.sparse
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH
from PIL import Image

COUNTS = np.arange(1, 13).reshape(4, 3)
STACK = np.arange(2 * 8 * 9).reshape(2, 8, 9)
SPARSE = np.array([[0, 1.5, 0], [0, 0, 0], [-2, 0, 3], [0, 4, 0]])
SYMMETRIC = np.array([[1.0, 2, 0], [2, 0, 5], [0, 5, 6]])
SKEW = np.array([[0.0, 2, -3], [-2, 0, 5], [3, -5, 0]])
NAMES = ["Zoë", "ab", "Zoë", "c d"]


def write_numpy() -> None:
    np.save("counts.npy", COUNTS.astype("f4"))
    np.save("fortran.npy", np.asfortranarray(COUNTS.astype(">f8")))
    np.save("stack.npy", np.asfortranarray(STACK.astype("u1")))
    with open("version2.npy", "wb") as out:
        np.lib.format.write_array(out, COUNTS, version=(2, 0))
    types: dict[str, Any] = {}
    for code in ["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"]:
        values = COUNTS if code[0] == "u" else -COUNTS
        types[f"{code}_little"] = values.astype("<" + code)
        types[f"{code}_big"] = np.asfortranarray(values.astype(">" + code))
    types["f16_little"] = -COUNTS.astype(np.longdouble)
    types["bool"] = COUNTS % 2 == 0
    types["half"] = np.array([[2.0**-24, 65504, np.nan]], dtype="f2")
    types["complex"] = COUNTS * 1j
    types["objects"] = COUNTS.astype(object)
    types["records"] = np.zeros(2, dtype=[("a", "f4")])
    types["infinite"] = np.array([[1, 2], [3, np.inf]])
    np.savez_compressed("types.npz", **types)
    np.savez(
        "labelled.npz",
        X=COUNTS,
        y=np.array(NAMES),
        id=2**60 + np.arange(4),
        weight=np.array([0.1, 0.2, 0.3, np.nan], dtype="f4"),
        scale=np.ones(3),
    )
    for kind in ["csr", "csc", "coo"]:
        scipy.sparse.save_npz(f"{kind}.npz", scipy.sparse.csr_matrix(SPARSE).asformat(kind))


def write_matlab() -> None:
    variables = {
        "counts": COUNTS.astype(float),
        "small": -COUNTS.astype("i2"),
        "even": COUNTS % 2 == 0,
        "stack": STACK.transpose(1, 2, 0).astype("f4"),
        "sparse": scipy.sparse.csc_matrix(SPARSE),
        "mask": scipy.sparse.csc_matrix(SPARSE != 0),
        "cells": np.array(NAMES, dtype=object).reshape(4, 1),
        "chars": np.array(NAMES),
        "complex": COUNTS * 1j,
        "record": {"a": 1},
    }
    scipy.io.savemat("plain.mat", variables)
    scipy.io.savemat("compressed.mat", variables, do_compression=True)
    scipy.io.savemat("columns.mat", {"X": COUNTS.T, "y": np.array([1, 2, 1, 2])})


def write_matrix_market() -> None:
    scipy.io.mmwrite("sparse.mtx", scipy.sparse.csc_matrix(SPARSE))
    scipy.io.mmwrite("pattern.mtx", scipy.sparse.csc_matrix(SPARSE), field="pattern")
    scipy.io.mmwrite("dense.mtx", COUNTS)
    for name, values in [("symmetric", SYMMETRIC), ("skew-symmetric", SKEW)]:
        scipy.io.mmwrite(f"{name}.mtx", scipy.sparse.coo_matrix(values), symmetry=name)
        scipy.io.mmwrite(f"dense-{name}.mtx", values, symmetry=name)


def write_parquet() -> None:
    moment = datetime.datetime(2024, 2, 29, 13, 5, 9, tzinfo=datetime.UTC)
    table = pa.table(
        {
            "name": pa.array(["Zoë", None, "ab"]).dictionary_encode(),
            "count": pa.array([-1, None, 3], pa.int16()),
            "large": pa.array([4_000_000_000, 1, 2], pa.uint32()),
            "id": [2**60 + 1, 2, 3],
            "single": pa.array([0.1, None, -2], pa.float32()),
            "half": pa.array(np.array([0.5, 1, -2], dtype="f2")),
            "flag": [True, False, None],
            "day": [moment.date(), None, datetime.date(1960, 1, 2)],
            "moment": [moment, None, moment],
            "price": pa.array(
                [decimal.Decimal("-12.50"), decimal.Decimal(100), None],
                pa.decimal128(9, 2),
            ),
            "place": [{"x": 1.5}, None, {"x": 2.5}],
            "vector": [[1.0, 2.0], None, [3.0, 4.0]],
            "ragged": [[1], [1, 2], []],
            "picture": [b"\x89PNG", None, b"\xff"],
            "__index_level_0__": [7, 8, 9],
        }
    )
    pq.write_table(table, "snappy.parquet", store_schema=False)
    pq.write_table(
        table,
        "zstd.parquet",
        store_schema=False,
        compression="zstd",
        row_group_size=2,
        data_page_version="2.0",
        use_deprecated_int96_timestamps=True,
        write_statistics=False,
    )


def write_deep_parquet() -> None:
    nested: object = 1
    for _ in range(33):
        nested = {"a": nested}
    pq.write_table(pa.table({"a": [nested]}), "deep.parquet", store_schema=False)


def write_workbook() -> None:
    book = openpyxl.Workbook()
    book.active.title = "Cover"
    book.active["A1"] = "Sales, by shop"
    sheet = book.create_sheet("Sales")
    sheet["A1"] = "Quarterly report"
    rows: list[list[Any]] = [
        ["shop", "day", "price", "share", "zip", "open"],
        ["Köln", datetime.date(2024, 2, 29), 1234.56789012345, 0.125, 2134, True],
        ["Bern", datetime.date(2023, 1, 2), "#DIV/0!", 0.5, 10001, False],
        [],
        ["Köln", None, -3, 1, 501, True],
    ]
    formats = [
        "General",
        "d-mmm-yy",
        '#,##0.0 "days";[Red](#,##0.0)',
        "0%",
        "00000",
        "General",
    ]
    for i, row in enumerate(rows):
        for j, value in enumerate(row):
            sheet.cell(3 + i, 2 + j, value).number_format = formats[j]
    other = book.create_sheet("Counts")
    for counts in COUNTS.tolist():
        other.append(counts)
    german = book.create_sheet("German")
    for mixed in [("typed", "number"), ("1,5", 1.234), ("1.234", 2)]:
        german.append(mixed)
    book.save("book.xlsx")


def write_spark_parquet() -> None:
    """Marks a page of nulls as compressed though it has no values, as Spark does."""
    table = pa.table({"a": [1, 2, 3], "e": pa.array([None] * 3, pa.float32())})
    pq.write_table(
        table,
        "null-page.parquet",
        store_schema=False,
        data_page_version="2.0",
        use_dictionary=False,
        write_statistics=False,
        row_group_size=2,
    )
    content = bytearray(Path("null-page.parquet").read_bytes())
    layout = pq.read_metadata("null-page.parquet")
    for group in range(layout.num_row_groups):
        chunk = layout.row_group(group).column(1)
        # In Thrift, 0x12 is false and 0x11 true in the field after the last.
        content[content.index(b"\x15\x00\x12", chunk.data_page_offset) + 2] = 0x11
    Path("null-page.parquet").write_bytes(content)
    assert pq.read_table("null-page.parquet") == table


def write_times() -> None:
    moment = datetime.datetime.fromisoformat("2024-02-29 13:14:15.6")
    cells: list[tuple[Any, str]] = [
        (moment, "yyyy-mm-dd"),
        (moment, "h:mm"),
        (moment.date(), '[$-411]ggge"年"'),
        (moment.date(), "yyyy-mm-dd hh:mm"),
        (datetime.time(0, 1, 23, 456000), "mm:ss.000"),
        (datetime.timedelta(hours=36), "[mm]"),
        (datetime.timedelta(hours=30, seconds=5), "[h]:mm:ss"),
        (datetime.timedelta(minutes=-90), "[h]:mm"),
        ("12", "yyyy-mm-dd"),
    ]
    for name, epoch in [("1900", WINDOWS_EPOCH), ("1904", MAC_EPOCH)]:
        book = openpyxl.Workbook()
        book.epoch = epoch
        for j, (value, code) in enumerate(cells):
            book.active.cell(1, 1 + j, value).number_format = code
        book.save(f"times{name}.xlsx")


def write_images() -> None:
    grey = Image.fromarray((COUNTS * 20).astype("u1"))
    colour = Image.fromarray(np.arange(12, dtype="u1").reshape(2, 2, 3) * 20)
    images = {
        "grey/dark/a.png": grey,
        "grey/dark/b.pgm": grey,
        "grey/light/c.png": Image.fromarray((COUNTS * 20 * 257).astype("u2")),
        "grey/light/d.png": grey.convert("LA"),
        "grey/light/e.png": grey.convert("P"),
        "colour/a.png": colour,
        "colour/b.ppm": colour,
        "colour/c.png": Image.new("RGBA", (2, 2), (9, 9, 9, 0)),
        "colour/d.jpg": Image.new("L", (16, 8), 100),
    }
    for name, image in images.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        image.save(name)
    Path("kinds").mkdir(exist_ok=True)
    for kind, image in [("grey", grey), ("colour", colour)]:
        image.save(f"kinds/{kind}.bmp")
        image.save(f"kinds/{kind}.tif", compression="tiff_lzw")
        image.save(f"kinds/{kind}.webp", lossless=True)
    fax = Image.fromarray(COUNTS % 5 == 0)
    fax.save("kinds/fax.tif", compression="group4")
    fax.save("kinds/fax-white.tif", compression="group4", tiffinfo={262: 0})
    grey.save("kinds/moving.webp", save_all=True, append_images=[grey.rotate(180)])
    grey.save("kinds/pages.tif", save_all=True, append_images=[grey.rotate(180)])
    Image.new("RGB", (16, 16), (250, 10, 60)).save("kinds/lossy.webp", quality=100)


if __name__ == "__main__":
    write_numpy()
    write_matlab()
    write_matrix_market()
    write_parquet()
    write_deep_parquet()
    write_workbook()
    write_spark_parquet()
    write_times()
    write_images()
