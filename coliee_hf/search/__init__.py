"""Search and yes/no questions over a user's own documents."""

from coliee_hf.search.hits import Answer, Clause, Hit
from coliee_hf.search.index import Index

__all__ = ["Answer", "Clause", "Hit", "Index"]
