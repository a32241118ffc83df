"""Inputs to a learned ranker, which rank nothing alone."""
