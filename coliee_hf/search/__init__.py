"""Search and yes/no questions over a user's own documents."""

from coliee_hf.search.index import Answer, Hit, Index

__all__ = ["Answer", "Hit", "Index"]
