"""What earlier releases stored still opens. Add to `formats/`; never write it again."""

import json
from pathlib import Path

import pytest
from transformers import AutoTokenizer, pipeline

from coliee_hf import Index
from coliee_hf.experiment import conduct

FORMATS = Path(__file__).parent / "formats"


def named(file):
    return f"{file.parent.parent.name}-{file.parent.name}"


@pytest.mark.parametrize("file", sorted(FORMATS.glob("*/*/coliee.json")), ids=named)
def test_a_stored_system_gives_its_answers(file):
    expected = json.loads((file.parent / "answers.json").read_text())
    assert conduct(file.parent).outcome.answers == expected


@pytest.mark.parametrize("file", sorted(FORMATS.glob("*/*/index.json")), ids=named)
def test_a_stored_index_gives_its_hits_and_can_be_saved_again_and_added_to(file, tmp_path):
    Index.open(file.parent).save(tmp_path)
    for index in map(Index.open, (file.parent, tmp_path)):
        for query, expected in json.loads((file.parent / "hits.json").read_text()).items():
            hits = [[hit.id, hit.passage, pytest.approx(hit.score)] for hit in index.search(query)]
            assert hits == expected
    before = dict(index.documents)
    assert index.add({"new": "A zebra strays."}).search("zebra")[0].id == "new"
    assert {name: index.documents[name] for name in before} == before


def test_a_system_of_format_1_reads_its_last_window_at_full_length(tiny, tmp_path):
    scorer = {"kind": "cross-encoder", "model": str(tiny), "max_length": 44, "output": "log-odds"}
    system = {"format": 1, "name": "old", "scorer": scorer, "cutoff": {"kind": "top", "value": 1}}
    (old := tmp_path / "old").mkdir()
    (old / "coliee.json").write_text(json.dumps(system))
    (old / "config.json").write_text('{"model_type": "coliee"}')
    pipeline("coliee-retrieval", model=str(old)).save_pretrained(again := tmp_path / "again")
    known = AutoTokenizer.from_pretrained(tiny).get_vocab()
    words = sorted(word for word in known if word.isascii() and word.isalpha())
    for judge in [
        pipeline("coliee-retrieval", model=str(old), dtype="float32"),
        pipeline("coliee-checkpoint", model=str(again), trust_remote_code=True),
    ]:
        for own in (words[at : at + 45] for at in range(0, 50, 10)):
            texts = [" ".join(part) for part in (own, own[:40], own[5:])]
            found = {r["id"]: r["score"] for r in judge({"query": "a", "candidates": texts})}
            assert found[0] == pytest.approx(max(found[1], found[2]), abs=1e-7)
