"""From a suite to runs, and from runs to packs."""
