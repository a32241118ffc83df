"""Scorers that count terms."""
