"""Measures, `evaluate` metrics and significance tests."""
