"""Scorers with a model."""
