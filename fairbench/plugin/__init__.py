"""The public plugin API. It imports no torch; torch objectives also use `fairbench.nn`."""

from fairbench.errors import InputError
from fairbench.plugin.data import UNKNOWN, Table, TrainingData
from fairbench.plugin.hooks import hookimpl
from fairbench.plugin.params import PER_RUN, READOUT, Params, TrainingParams, Weight
from fairbench.plugin.predictions import Predictions, Representation, Score, Undefined
from fairbench.plugin.specs import (
    BackboneSpec,
    DataFile,
    DatasetSpec,
    MethodSpec,
    MetricSpec,
    Needs,
)

__all__ = [
    "PER_RUN",
    "READOUT",
    "UNKNOWN",
    "BackboneSpec",
    "DataFile",
    "DatasetSpec",
    "InputError",
    "MethodSpec",
    "MetricSpec",
    "Needs",
    "Params",
    "Predictions",
    "Representation",
    "Score",
    "Table",
    "TrainingData",
    "TrainingParams",
    "Undefined",
    "Weight",
    "hookimpl",
]
