"""sentence-transformers' CrossEncoder on one backend, in a process of its own.

ONNX and OpenVINO need an older `transformers` than ours, so this file imports nothing of ours and
can run in another environment. Each line in is a batch size and pairs; each line out is the logits.
"""

import json
import os
import sys
import tempfile

import sentence_transformers
import torch


def load(name: str, backend: str, scratch: str) -> sentence_transformers.CrossEncoder:
    if backend in ("float32", "bfloat16"):
        return sentence_transformers.CrossEncoder(name, model_kwargs={"dtype": backend})
    model = sentence_transformers.CrossEncoder(name, backend=backend.removesuffix("-int8"))
    if not backend.endswith("-int8"):
        return model
    model.save_pretrained(scratch)
    kind = "avx512_vnni" if torch.backends.cpu.get_cpu_capability() == "AVX512" else "avx2"
    sentence_transformers.export_dynamic_quantized_onnx_model(
        model, kind, scratch, file_suffix="int8"
    )
    return sentence_transformers.CrossEncoder(
        scratch, backend="onnx", model_kwargs={"file_name": "onnx/model_int8.onnx"}
    )


def serve(name: str, backend: str) -> None:
    replies, sys.stdout = sys.stdout, sys.stderr  # exporters print
    with tempfile.TemporaryDirectory() as scratch:
        model = load(name, backend, scratch)
        for size, pairs in map(json.loads, sys.stdin):
            logits = model.predict(pairs, batch_size=size, activation_fn=torch.nn.Identity())
            print(json.dumps(logits.reshape(len(pairs), -1).tolist()), file=replies, flush=True)


if __name__ == "__main__":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    serve(*sys.argv[1:])
