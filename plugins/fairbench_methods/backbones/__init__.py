"""Backbones for table rows."""
