"""Small random models, so that any recipe runs in seconds with no download."""

from collections import Counter
from pathlib import Path
from string import ascii_lowercase, digits, punctuation

from coliee_hf.cache import built_once, digest, digest_source
from coliee_hf.data import SAMPLE
from coliee_hf.files import failing_as, read_text


def tiny_model(*, generative: bool) -> Path:
    """A seeded two-layer classifier or language model, with a vocabulary from the sample."""
    key = digest(digest_source("models/tiny.py"), str(generative))
    return built_once("models", key, lambda folder: _build(folder, generative))


def _build(folder: Path, generative: bool) -> None:
    import torch
    import transformers

    text = " ".join(read_text(path) for path in sorted(SAMPLE.glob("statute/text/*.txt")))
    words = [word for word, _ in Counter(text.lower().split()).most_common() if word.isalpha()]
    letters = ascii_lowercase + digits + punctuation
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    tokens = dict.fromkeys([*special, *letters, *(f"##{c}" for c in letters), "yes", "no", *words])
    vocabulary = {token: number for number, token in enumerate(tokens)}
    shape = {
        "vocab_size": len(vocabulary),
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "max_position_embeddings": 512,
        "initializer_range": 0.1,
        "reads_japanese": True,  # as well as it reads anything
    }
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        if generative:
            shape["max_position_embeddings"] = 1024  # a prompt's instructions take half of that
            model = transformers.LlamaForCausalLM(transformers.LlamaConfig(**shape))
        else:
            config = transformers.BertConfig(**shape, id2label={0: "N", 1: "Y"})
            model = transformers.BertForSequenceClassification(config)
    with failing_as(f"save the model in {folder}"):
        model.save_pretrained(folder)
        transformers.BertTokenizer(
            vocab=vocabulary, model_max_length=shape["max_position_embeddings"]
        ).save_pretrained(folder)
