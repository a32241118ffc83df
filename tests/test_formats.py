"""What earlier releases stored still opens. Add to `formats/`; never write it again."""

import json
from pathlib import Path

import pytest

from coliee_hf import Index
from coliee_hf.experiment import conduct

FORMATS = Path(__file__).parent / "formats"


@pytest.mark.parametrize(
    "file", sorted(FORMATS.glob("*/*/coliee.json")), ids=lambda f: f.parent.name
)
def test_a_stored_system_gives_its_answers(file):
    expected = json.loads((file.parent / "answers.json").read_text())
    assert conduct(file.parent).outcome.answers == expected


@pytest.mark.parametrize("folder", sorted(FORMATS.glob("*/index")), ids=lambda f: f.parent.name)
@pytest.mark.parametrize("query", ["tenants pay rent", "follow a swarm", "道具を買う"])
def test_a_stored_index_equals_a_new_one(folder, query):
    stored = Index.open(folder)
    (hit,), (fresh,) = stored.search(query), Index.build(dict(stored.documents)).search(query)
    assert (hit.id, hit.passage) == (fresh.id, fresh.passage)
    assert hit.score == pytest.approx(fresh.score)
