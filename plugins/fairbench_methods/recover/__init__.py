"""Recover: one method for scarce attributes and biased labels together."""
