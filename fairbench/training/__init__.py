"""The one training loop, which trains a pack of runs as a stacked model."""
