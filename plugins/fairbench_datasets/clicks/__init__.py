"""Datasets for ranking."""
