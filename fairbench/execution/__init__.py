"""Training what a results folder lacks, in process or on Ray Tune."""
