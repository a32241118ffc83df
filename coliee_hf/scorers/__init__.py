"""Scorers and their combinators. A recipe names each by its `kind`."""

from coliee_hf.scorers.aligned import Aligned
from coliee_hf.scorers.base import AnyScorer, PoolScorer, Scorer
from coliee_hf.scorers.cases import CaseFacts
from coliee_hf.scorers.context import Context
from coliee_hf.scorers.cross_encoder import CrossEncoder
from coliee_hf.scorers.cross_fit import CrossFit
from coliee_hf.scorers.dense import Dense
from coliee_hf.scorers.evidence import Evidence
from coliee_hf.scorers.fusion import Fusion
from coliee_hf.scorers.language_model import LanguageModel
from coliee_hf.scorers.lexical import BM25, TfIdf
from coliee_hf.scorers.passages import Passages
from coliee_hf.scorers.precedents import Precedents
from coliee_hf.scorers.ranker import Ranker
from coliee_hf.scorers.rerank import FirstStage, Rerank
from coliee_hf.scorers.structure import Structure
from coliee_hf.scorers.wording import Wording

__all__ = [
    "BM25",
    "Aligned",
    "AnyScorer",
    "CaseFacts",
    "Context",
    "CrossEncoder",
    "CrossFit",
    "Dense",
    "Evidence",
    "FirstStage",
    "Fusion",
    "LanguageModel",
    "Passages",
    "PoolScorer",
    "Precedents",
    "Ranker",
    "Rerank",
    "Scorer",
    "Structure",
    "TfIdf",
    "Wording",
]
