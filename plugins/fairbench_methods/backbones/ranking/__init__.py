"""Backbones for click histories."""
