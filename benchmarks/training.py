"""Fine-tuning against the stock Trainer."""

import os
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import transformers

from benchmarks.cross_encoder import shortlisted
from benchmarks.timing import report, timed
from coliee_hf.data import load
from coliee_hf.recipe import load_recipe
from coliee_hf.scorers import Rerank
from coliee_hf.training.settings import Settings


def training(data: Path) -> None:
    """The paper's Task 3 classifier, in seconds a pair."""
    years = load("task3", data, 2020)
    recipe = load_recipe("jnlp/task3-bert", ["epochs=1", "limit=256"]).scorer
    assert isinstance(recipe, Rerank)
    split = shortlisted(years.train, recipe.depth)
    base = str(recipe.second.model_dump()["model"])
    pairs = [
        (t, split.documents[d].full) for q, t in split.queries.items() for d in split.choices(q)
    ]
    chosen = [pairs[at] for at in np.random.default_rng(0).choice(len(pairs), 48)]
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    rows = [
        {**tokenizer(*pair, padding="max_length", truncation=True, max_length=230), "labels": n % 2}
        for n, pair in enumerate(chosen)
    ]
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, COLIEE_CACHE=scratch):
        model = transformers.AutoModelForSequenceClassification.from_pretrained(base)
        arguments = transformers.TrainingArguments(
            scratch,
            num_train_epochs=1,
            per_device_train_batch_size=16,
            save_strategy="no",
            disable_tqdm=True,
        )
        trainer = transformers.Trainer(model, arguments, train_dataset=rows)
        trainer.remove_callback(transformers.PrinterCallback)
        theirs = timed(trainer.train)[0] / len(rows)
        settings = Settings()
        recipe.second.fit(split, settings)
        ours = settings.notes[0]["training_seconds"] / 256
        note = f"{1 / ours:.2f} and {1 / theirs:.2f} pairs a second"
        report(
            "Fine-tuning BERT base, a pair",
            "Trainer, float32, padded to 230",
            [ours],
            [theirs],
            note,
        )
