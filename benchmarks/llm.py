"""Requests to a chat server, together and one at a time."""

import os
import tempfile
from functools import partial
from pathlib import Path
from unittest import mock

from benchmarks.timing import race, report, require
from coliee_hf.data import load
from coliee_hf.models.server import CONCURRENCY, Server, using
from coliee_hf.recipe import load_recipe
from coliee_hf.run import Run
from tests.llm_stand_in import ChatServer

_SECONDS = 0.5


def concurrency(data: Path) -> None:
    """An exam's questions, on a stand-in that takes a fixed time over each reply."""
    exam = load("task4", data, 2020, language="en").test
    scorer = load_recipe("task4-llm", ["retriever={kind='bm25'}"]).scorer

    def answer(url: str, at_once: int) -> Run:
        with (
            tempfile.TemporaryDirectory() as cache,
            mock.patch.dict(os.environ, COLIEE_CACHE=cache),
            using(Server(url, concurrency=at_once)),
        ):
            return scorer.score(exam)

    with ChatServer(seconds=_SECONDS) as chat:
        ways = {"ours": partial(answer, chat.url, CONCURRENCY), "one": partial(answer, chat.url, 1)}
        seconds, runs = race(ways, 3)
    require(runs["ours"] == runs["one"], "the server's verdicts")
    work = f"`task4-llm`, {len(exam.queries)} requests of {_SECONDS} s, {CONCURRENCY} at a time"
    report(work, "one at a time", seconds["ours"], seconds["one"])
