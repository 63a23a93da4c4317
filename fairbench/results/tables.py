"""The Parquet tables of a results folder."""

import pyarrow as pa

_TEXT, _NUMBER = pa.string(), pa.float64()
_PLACE = {"split": _TEXT, "row": pa.int64(), "id": _TEXT}

DEVIATION = "<f2"
"""The type in which `draws` holds each bootstrap draw's distance from the value."""
PROVENANCE = {"versions": _TEXT, "device": _TEXT, "precision": _TEXT, "seconds": _NUMBER}

SCHEMAS = {
    "runs": pa.schema(
        {
            "run_id": _TEXT,
            "dataset": _TEXT,
            "method": _TEXT,
            "label": _TEXT,
            "backbone": _TEXT,
            "params": _TEXT,
            "scenario": _TEXT,
            "attribute_ratio": _NUMBER,
            "label_bias": _NUMBER,
            "seed": pa.int64(),
            "status": _TEXT,
            "split": _TEXT,
            "metric": _TEXT,
            "value": _NUMBER,
            "note": _TEXT,
            "low": _NUMBER,
            "high": _NUMBER,
            "by_group": _TEXT,
            "draws": pa.binary(),
            "current": pa.bool_(),
            "view": _TEXT,
            "metric_version": _TEXT,
            "dataset_params": _TEXT,
            "dataset_id": _TEXT,
            "setting_id": _TEXT,
            "training_id": _TEXT,
            "data_hash": _TEXT,
            "format_version": pa.int64(),
            **PROVENANCE,
        }
    ),
    "scores": pa.schema(
        {
            "training_id": _TEXT,
            "validation": pa.list_(pa.float32()),
            "test": pa.list_(pa.float32()),
            **PROVENANCE,
        }
    ),
    "losses": pa.schema({"training_id": _TEXT, "term": _TEXT, "by_epoch": pa.list_(pa.float32())}),
    "findings": pa.schema({"training_id": _TEXT, "name": _TEXT, "value": _NUMBER}),
    "representations": pa.schema(
        {"training_id": _TEXT, **_PLACE, "group": _TEXT, "values": pa.list_(pa.float32())}
    ),
    "predictions": pa.schema(
        {
            "run_id": _TEXT,
            "dataset": _TEXT,
            "label": _TEXT,
            "attribute_ratio": _NUMBER,
            "label_bias": _NUMBER,
            "seed": pa.int64(),
            **_PLACE,
            "score": pa.float32(),
            "predicted": pa.bool_(),
        }
    ),
}
