"""Published results on the official measure, by task and competition year."""

RECORDS = {
    "task1": {2021: 0.1917, 2023: 0.3001, 2024: 0.4432, 2025: 0.3604},
    "task2": {2020: 0.6753, 2021: 0.6912, 2022: 0.6783, 2023: 0.7456, 2024: 0.6512, 2025: 0.3195},
    "task3": {2023: 0.7569},
    "task4": {2020: 0.7232, 2021: 0.7037, 2022: 0.6789, 2023: 0.7822, 2024: 0.8257},
}
"""The competition's best run, for the years in which a primary source confirms it."""

PAPER = {
    "task1": {2020: 0.6397},
    "task2": {2020: 0.6753},
    "task3": {2020: 0.5532},
    "task4": {2020: 0.7232},
}
"""The best run in "JNLP Team: Deep Learning for Legal Processing in COLIEE 2020"."""


def published(task: str, year: int) -> dict[str, float]:
    """What is known of this year's test.

    >>> published("task3", 2020)
    {"JNLP paper's best": 0.5532}
    """
    tables = {
        "JNLP paper's best": PAPER.get(task, {}),
        f"Best run of {year}": RECORDS.get(task, {}),
    }
    return {name: table[year] for name, table in tables.items() if year in table}
