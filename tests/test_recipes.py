import json
import random
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coliee_hf import ColieeError, data
from coliee_hf.experiment import conduct
from coliee_hf.portable.ranking import rank
from coliee_hf.recipe import load_recipe, shipped
from coliee_hf.scorers import Scorer

RECIPES = [name for name in shipped() if not re.search("^parts/|-llm$", name)]
SYSTEMS = [name for name in RECIPES if load_recipe(name).cutoff]


def metrics(run):
    return json.loads((run / "metrics.json").read_text())


@pytest.mark.parametrize("name", SYSTEMS)
def test_a_run_is_valid_and_its_saved_system_repeats_it(name, fitted, coliee, tmp_path):
    run, task = fitted(name), load_recipe(name).task
    assert metrics(run)["source"] == "sample"
    scored = coliee("score", task, run / "submission.txt", "--json")
    assert scored.code == 0
    found = json.loads(scored.out)
    assert found["answered"] == found["queries"]
    for measure in {"f1", "f2", "accuracy"} & found.keys():
        assert found[measure] == pytest.approx(metrics(run)[measure])
    assert coliee("run", run, "--out", tmp_path).code == 0
    assert (tmp_path / "submission.txt").read_bytes() == (run / "submission.txt").read_bytes()


@pytest.mark.parametrize("name", sorted(set(RECIPES) - set(SYSTEMS)))
def test_a_stage_alone_gives_a_base_for_another_recipe(name, fitted):
    base = fitted(name) / "model"
    run = fitted("jnlp/task4-lawfulness", f"model={base}")
    vocabulary = [
        json.loads((m / "config.json").read_text())["vocab_size"] for m in (base, run / "model")
    ]
    assert vocabulary[0] == vocabulary[1]
    assert "accuracy" in metrics(run)


@pytest.mark.parametrize("name", SYSTEMS)
def test_no_answer_depends_on_the_test_labels(name):
    """Task 1's validation queries stand in for its test, so their labels are changed too."""
    real, chance = data.load(load_recipe(name).task), random.Random(name)

    def shuffled(split):
        def mixed(values):
            return dict(zip(values, chance.sample(list(values.values()), len(values)), strict=True))

        return replace(split, gold=mixed(split.gold), labels=mixed(split.labels))

    outcomes = []
    for change in (lambda split: split, shuffled, lambda split: split.unlabelled()):
        parts = ["test", "validation"] if real.task == "task1" else ["test"]
        changed = replace(real, **{part: change(getattr(real, part)) for part in parts})
        outcome = conduct(name, changed, settings=["size=tiny"]).outcome
        outcomes.append(
            (outcome.answers, outcome.run, outcome.verdicts, outcome.validation.answers)
        )
    assert outcomes[0] == outcomes[1] == outcomes[2]


class Peeker(Scorer):
    """It would be perfect if it could see labels. Being a user's own, it is never cached."""

    def score(self, split):
        gold = split.gold | (split.history.gold if split.history else {})
        return {
            q: rank(split.choices(q), [doc in gold.get(q, ()) for doc in split.choices(q)])
            for q in split.queries
        }


@pytest.mark.parametrize("folds", [0, 3])
def test_no_scorer_is_shown_the_labels_of_what_it_scores(folds):
    result = conduct(Peeker(), data.load("task3"), settings=[f"folds={folds}"])
    assert max(result.metrics["map"], result.metrics["validation_map"]) < 0.3


@pytest.mark.parametrize("task", ["task3", "task4"])
def test_the_organisers_test_files_give_the_same_submission(task, fitted, coliee, tmp_path):
    root = shutil.copytree(data.SAMPLE, tmp_path / "data")
    exam = root / "statute/train/riteval_R02_en.xml"
    questions = re.sub(r' label="."', "", exam.read_text())
    exam.unlink()
    (root / "statute/test-for-task4").mkdir()
    (root / "statute/test-for-task4/TestData_en.xml").write_text(questions)
    (root / "statute/TestData_en.xml").write_text(re.sub(r"(?s)<t1>.*?</t1>", "", questions))
    assert coliee("run", f"{task}-bm25", "--data", root, "--out", tmp_path / "out").code == 0
    assert not {"f2", "accuracy"} & metrics(tmp_path / "out").keys()
    labelled = fitted(f"{task}-bm25") / "submission.txt"
    assert (tmp_path / "out/submission.txt").read_bytes() == labelled.read_bytes()


def test_task4_can_retrieve_its_own_articles():
    given_ids = conduct("task4-bm25").outcome
    retrieved = conduct("task4-bm25", settings=["given=false"]).outcome
    assert all(set(given_ids.run[q]) == set(given_ids.split.gold[q]) for q in given_ids.run)
    assert any(set(retrieved.run[q]) != set(retrieved.split.gold[q]) for q in retrieved.run)


def test_the_sweep_keeps_its_best_trial(tmp_path):
    recipe = tmp_path / "mine.toml"
    recipe.write_text('extends = "task3-bm25"\ntrials = [["field=headings"], ["field=full"]]')
    result = conduct(recipe)
    assert result.metrics["trial field=full"] > result.metrics["trial field=headings"]
    assert result.system.scorer.field == "full"


def test_a_scaled_sweep_keeps_its_trials_apart(fitted):
    notes = json.loads((fitted("jnlp/task3-sweep") / "training.json").read_text())
    ten, five, three = (note["steps"] for note in notes[:3])
    assert ten > five > three
    assert (
        ten < 10 * json.loads((fitted("jnlp/task3-bert") / "training.json").read_text())[0]["steps"]
    )


def test_a_saved_system_refuses_a_year_that_it_was_trained_on(fitted, coliee):
    refused = coliee("run", fitted("task3-bm25"), "--year", 2020)
    assert refused.code == 1
    assert "holds the test of 2020" in refused.err


@pytest.mark.parametrize("name", RECIPES)
@pytest.mark.parametrize("settings", [[], ["size=small", "seed=3"]])
def test_a_resolved_recipe_reads_back(name, settings, tmp_path):
    recipe = load_recipe(name, settings)
    (tmp_path / "r.toml").write_text(recipe.toml())
    assert load_recipe(tmp_path / "r.toml").model_dump() == recipe.model_dump()


def test_settings_reach_every_place_and_hold_over_size():
    recipe = load_recipe("jnlp/task3-ensemble", ["epochs=7", "size=small", "bert.max_length=64"])
    bert, cc = recipe.scorer.second.parts.values()
    assert [stage.epochs for s in (bert, cc) for stage in s.stages.values()] == [7, 7, 7]
    assert (bert.max_length, cc.max_length) == (64, 230)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extends = "task3-bm25"\nscorer.k2 = 1', "scorer: unknown key 'k2'"),
        ('extends = "task3-bm25"\nfold = 3', "Did you mean 'folds'"),
        ('extends = "task3-bm25"\ncutoff.valu = 3', "Did you mean 'value'"),
        ('extends = "task3-bm25"\nscorer.kind = "bm26"', "Did you mean 'bm25'"),
        ('extends = "task3-bm52"', "Did you mean 'task3-bm25'"),
        ('extends = "task3-bm25"\nscorer.b = 2', "scorer.b: .* less than or equal to 1"),
        ('extends = "task3-bm25"\ntask = "task4"', '"any" goes with task4'),
        ('extends = "r.toml"', "extends itself"),
        ("task = ", "not valid TOML"),
        ("#" * 2_000_000, "larger than the limit"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_recipe_names_the_cause(text, message, tmp_path):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(ColieeError, match=message):
        load_recipe(tmp_path / "r.toml")


def test_a_bad_setting_suggests_the_nearest(coliee):
    failed = coliee("run", "jnlp/task3-bert", "--set", "epoch=2")
    assert (failed.code, "Did you mean 'epochs'" in failed.err) == (1, True)


@given(st.data())
def test_a_mutated_recipe_loads_or_fails_with_our_error(tmp_path_factory, draw):
    lines = load_recipe("jnlp/task2-bmwt").toml().splitlines()
    at = draw.draw(st.integers(0, len(lines) - 1))
    value = draw.draw(
        st.sampled_from(["[]", "{}", "-1", "nan", '""', "true", "[[1]]", "1979-05-27"])
    )
    lines[at] = draw.draw(
        st.sampled_from(["", f"{lines[at].split('=')[0]}= {value}", f"extends = {value}"])
    )
    path = tmp_path_factory.mktemp("recipe") / "r.toml"
    path.write_text("\n".join(lines))
    try:
        assert load_recipe(path).scorer.kind == "fusion"
    except ColieeError as error:
        assert str(error)


def test_a_long_recipe_says_so_before_it_trains(tiny, tmp_path, caplog, monkeypatch):
    from coliee_hf.training.stages import Stage

    monkeypatch.setattr(Stage, "run", lambda *_: sys.exit())
    with pytest.raises(SystemExit):
        conduct("jnlp/task3-bert", settings=[f"model={tiny}", "epochs=100000000"])
    assert "hours on this CPU" in caplog.text


@pytest.mark.slow
def test_importing_and_a_lexical_run_load_no_torch(tmp_path):
    code = (
        "import sys, coliee_hf\n"
        "assert not {'torch', 'transformers', 'datasets', 'numpy'} & set(sys.modules)\n"
        "from coliee_hf.experiment import conduct\n"
        "conduct('task3-bm25')\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=tmp_path)


@pytest.mark.parametrize(
    "name", ["task1", "task3-lexical", "jnlp/task2-bmw", "task4-bm25", "jnlp/task3-ensemble"]
)
def test_the_contributions_of_a_score_add_up_to_it(name):
    outcome = conduct(name, settings=["size=tiny"]).outcome
    rests = [
        outcome.run[query][doc] - sum(run[query][doc] for run in outcome.contributions.values())
        for query, ranking in next(iter(outcome.contributions.values())).items()
        for doc in ranking
    ]
    assert len(outcome.contributions) > 1
    assert max(map(abs, rests)) < 1e-4


def test_none_removes_a_part_or_a_stage():
    first = load_recipe("task3", ["parts.embeddings=none"]).scorer.first
    assert (list(first.parts), first.weights) == (["words", "characters"], {})
    recipe = load_recipe("task2", ["parts.sentences=none", "size=tiny"])
    assert "sentences" not in recipe.scorer.second.parts
    recipe = load_recipe("jnlp/task2-bmwt", ["stages.weak=none", "size=tiny"])
    assert list(recipe.scorer.parts["supporting"].stages) == ["labels"]


@pytest.mark.parametrize("table", ["scorer", "scorer.when.en"])
def test_a_file_removes_a_part_with_its_weight(table, tmp_path):
    file = tmp_path / "mine.toml"
    changes = 'first.weights.words = 2\nfirst.parts.embeddings = "none"'
    file.write_text(f'extends = "task3"\n[{table}]\n{changes}')
    first = load_recipe(file).scorer.first
    assert (list(first.parts), first.weights) == (["words", "characters"], {"words": 2})


def test_removing_a_part_that_one_language_lacks_says_where_the_line_belongs(tmp_path):
    file, line = tmp_path / "mine.toml", 'first.parts.embeddings = "none"'
    file.write_text(f'extends = "task3"\n[scorer]\n{line}')
    with pytest.raises(ColieeError, match=r"parts\.embeddings.*nothing.*when\.en"):
        load_recipe(file, language="jp")
    file.write_text(f'extends = "task3"\n[scorer.when.en]\n{line}')
    assert list(load_recipe(file, language="jp").scorer.first.parts) == ["words", "characters"]


def test_a_recipe_says_how_it_is_made_small_and_a_setting_overrides_that():
    def shape(*settings):
        recipe = load_recipe("jnlp/task3-bert", settings)
        return recipe.scorer.depth, recipe.refit, recipe.scorer.second.stages["labels"].frozen

    assert shape() == (150, True, 0)
    assert shape("size=small") == (10, False, 0.5)
    assert shape("size=small", "depth=20", "refit=true") == (20, True, 0.5)
    assert shape("size=tiny") == (6, True, 0)
