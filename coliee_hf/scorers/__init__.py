"""Scorers and their combinators. A recipe names each by its `kind`."""

from coliee_hf.scorers.base import AnyScorer, Function, PoolScorer, Scorer
from coliee_hf.scorers.combine.aligned import Aligned
from coliee_hf.scorers.combine.context import Context
from coliee_hf.scorers.combine.cross_fit import CrossFit
from coliee_hf.scorers.combine.evidence import Evidence
from coliee_hf.scorers.combine.feedback import Feedback
from coliee_hf.scorers.combine.fusion import Fusion
from coliee_hf.scorers.combine.joint import Joint
from coliee_hf.scorers.combine.passages import Passages
from coliee_hf.scorers.combine.ranker import Ranker
from coliee_hf.scorers.combine.rerank import FirstStage, Rerank
from coliee_hf.scorers.features.cases import CaseFacts
from coliee_hf.scorers.features.citing import Citing
from coliee_hf.scorers.features.hubness import Hubness
from coliee_hf.scorers.features.precedents import Precedents
from coliee_hf.scorers.features.residual import Residual
from coliee_hf.scorers.features.statements import Statements
from coliee_hf.scorers.features.structure import Structure
from coliee_hf.scorers.features.translations import Translations
from coliee_hf.scorers.features.wording import Wording
from coliee_hf.scorers.lexical.weighting import BM25, Coverage, TfIdf
from coliee_hf.scorers.neural.cross_encoder import CrossEncoder
from coliee_hf.scorers.neural.dense import Dense
from coliee_hf.scorers.neural.language_model import LanguageModel
from coliee_hf.scorers.run_file import RunFile

__all__ = [
    "BM25",
    "Aligned",
    "AnyScorer",
    "CaseFacts",
    "Citing",
    "Context",
    "Coverage",
    "CrossEncoder",
    "CrossFit",
    "Dense",
    "Evidence",
    "Feedback",
    "FirstStage",
    "Function",
    "Fusion",
    "Hubness",
    "Joint",
    "LanguageModel",
    "Passages",
    "PoolScorer",
    "Precedents",
    "Ranker",
    "Rerank",
    "Residual",
    "RunFile",
    "Scorer",
    "Statements",
    "Structure",
    "TfIdf",
    "Translations",
    "Wording",
]
