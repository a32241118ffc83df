"""What earlier releases stored still opens. Add to `formats/`; never write it again."""

import json
from pathlib import Path

import pytest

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
