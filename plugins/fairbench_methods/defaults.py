"""Defaults that depend on the backbone."""

from typing import Any

BY_BACKBONE: dict[str, dict[str, Any]] = {"fm": {"hidden": 16}}

# What suites/adult-tuning.yaml chose on validation rows, by table row and backbone.
TUNED: dict[tuple[str, str], dict[str, Any]] = {}
