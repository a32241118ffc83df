"""Makes `pipeline("coliee-...")` work."""

from typing import Any

from coliee_hf.models.loading import ENTAILMENT_MODEL, RETRIEVAL_MODEL
from coliee_hf.portable.errors import ColieeError


def register() -> None:
    from transformers import AutoConfig
    from transformers.pipelines import PIPELINE_REGISTRY

    from coliee_hf.hub import pipelines

    class NoDefault(dict[str, Any]):
        def __getitem__(self, key: str) -> Any:
            raise ColieeError(pipelines.TRAIN_ONE)

    AutoConfig.register("coliee", pipelines.SystemConfig, exist_ok=True)
    for kind, default in [
        (pipelines.EntailmentPipeline, {"model": (ENTAILMENT_MODEL, None)}),
        (pipelines.RetrievalPipeline, {"model": (RETRIEVAL_MODEL, None)}),
        (pipelines.LawfulnessPipeline, NoDefault(model=None)),
    ]:
        name = f"coliee-{kind.shape}"
        PIPELINE_REGISTRY.register_pipeline(name, kind, pipelines.ModelFolder, default, "text")
