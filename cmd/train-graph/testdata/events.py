"""Prints, as JSON, what TensorBoard's own reader finds in a folder."""

import json
import sys

from tensorboard.backend.event_processing import event_accumulator

events = event_accumulator.EventAccumulator(sys.argv[1], {"histograms": 0}).Reload()
found: dict[str, list[dict[str, float]]] = {}
for tag in events.Tags()["scalars"]:
    found[tag] = [{"step": e.step, "sum": e.value} for e in events.Scalars(tag)]
for tag in events.Tags()["histograms"]:
    found[tag] = [
        {
            "step": e.step,
            "sum": e.histogram_value.sum,
            "count": sum(e.histogram_value.bucket),
        }
        for e in events.Histograms(tag)
    ]
json.dump(found, sys.stdout)
