"""The tasks' names. The command needs them before it loads anything else."""

from typing import Literal

TaskName = Literal["task1", "task2", "task3", "task3-joint", "task4"]

JOINT = "task3-joint"
"""Task 3 from 2026: a statement's articles, and its Y or N from those."""
