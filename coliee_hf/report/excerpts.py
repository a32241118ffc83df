"""How much of each text the report quotes, so that the page stays small."""

from dataclasses import dataclass

from coliee_hf.report.diagnosis import Case, DocumentRow
from coliee_hf.scorers import Passages
from coliee_hf.scorers.features.wording import closest_clause
from coliee_hf.split import Corpus
from coliee_hf.text import squeeze, windows

TEXT_BUDGET = 600_000
"""About how many characters of documents a report quotes; as many again unfold on a click."""

_SHORTEST, _LONGEST = 160, 2_000
_SEARCHED, _ASKED = 60_000, 4_000  # how much of a document and of a query is matched


@dataclass(frozen=True)
class Excerpt:
    """What is shown at once, and the `rest` that unfolds. A `passage` is from within the text."""

    shown: str
    rest: str = ""
    passage: bool = False


class Excerpts:
    def __init__(self, cases: list[Case]) -> None:
        rows = [(case, row) for case in cases for row in case.rows if row.document]
        self.limit = min(max(TEXT_BUDGET // max(len(rows), 1), _SHORTEST), _LONGEST)
        self._whole, spare = self.limit, TEXT_BUDGET
        for length in sorted(len(_text(row)) for _, row in rows if len(_text(row)) > self.limit):
            if (spare := spare - length) < 0:
                self._whole = min(self._whole, length - 1)
                break
            self._whole = length
        long = {_text(row) for _, row in rows if len(_text(row)) > self._whole}
        self._ids = {text: str(number) for number, text in enumerate(long)}
        self._long = Corpus({name: text[:_SEARCHED] for text, name in self._ids.items()})

    def of_query(self, text: str) -> str:
        pieces = windows(squeeze(text[: 4 * self.limit]), 2 * self.limit)
        return pieces[0] + " …" * (len(pieces) > 1)

    def of_documents(self, case: Case) -> list[Excerpt]:
        """A document that is too long to unfold gives the passage that best matches its query."""
        long = [self._ids[text] for row in case.rows if (text := _text(row)) in self._ids]
        matcher = Passages(query="whole", document="windows", size=self.limit)
        best = matcher.best_pairs(self._long, case.text[:_ASKED], list(dict.fromkeys(long)))
        found = []
        for text in map(_text, case.rows):
            if text in self._ids:
                found.append(Excerpt(best[self._ids[text]][0][1], passage=True))
            else:
                shown = windows(whole := squeeze(text), self.limit)[0]
                found.append(Excerpt(shown, whole[len(shown) :]))
        return found


def marked(case: Case) -> list[list[tuple[str, bool]]]:
    """The lines of each article that was read, and whether a line ends the closest clause."""
    lines = [[*filter(None, map(squeeze, _text(row).split("\n")))] for row in case.read]
    every = [line for own in lines for line in own]
    clause = closest_clause(case.text, "\n".join(every))
    closest = next(
        (line for line in every if line.endswith(clause) or clause.endswith(line[8:] or line)), None
    )
    return [[(line, line == closest) for line in own] for own in lines]


def _text(row: DocumentRow) -> str:
    return row.document.text if row.document else ""
