"""Measures, `evaluate` metrics, submission files, comparisons and the report."""
