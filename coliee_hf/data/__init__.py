"""Readers of the organisers' files and of other collections, and the bundled sample."""

from coliee_hf.data.source import SAMPLE, load

__all__ = ["SAMPLE", "load"]
