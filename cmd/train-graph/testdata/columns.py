"""Runs pairs of an ONNX file and a CSV file, and prints their outputs as JSON."""

import json
import sys

import onnx
import onnxruntime
import pandas as pd

TYPES = {"tensor(string)": str, "tensor(float)": "f4", "tensor(double)": "f8"}

results = {}
for model, table in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
    onnx.checker.check_model(model)
    session, frame = onnxruntime.InferenceSession(model), pd.read_csv(table)
    feed = {i.name: frame[[i.name]].to_numpy(TYPES[i.type]) for i in session.get_inputs()}
    names = [output.name for output in session.get_outputs()]
    outputs = session.run(None, feed)
    empty = session.run(None, {name: column[:0] for name, column in feed.items()})
    assert [o.shape for o in empty] == [(0, *o.shape[1:]) for o in outputs], model
    results[model] = {n: o.tolist() for n, o in zip(names, outputs, strict=True)}
json.dump(results, sys.stdout)
