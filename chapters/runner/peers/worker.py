"""Answers the problems that command/peers.cpp hands over, one line for each stage."""

from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

from chapters.runner.peers.contest import Answer, Card, Contest
from chapters.runner.peers.problem import NoPeerError

Job = dict[str, Any]  # A chapter, an op, a shape and some stages.


def failure(error: Exception, last: bool = True) -> Answer:
    return Answer(error=f"{type(error).__name__}: {error}", ended_the_worker=last)


def answers(card: Card, jobs: list[Job], seed: Callable[[], object]) -> Iterator[Answer]:
    """It stops after an exception, since the card may be unusable. The command then starts anew."""
    for job in jobs:
        stages = job["stages"]
        try:
            make = getattr(import_module(f"chapters.{job['chapter']}.peers"), job["op"], None)
            seed()
            contest = None if make is None else Contest(card, make(job["shape"]))
        except NoPeerError:
            contest = None
        except Exception as error:
            # Each of its stages would only meet the same error again.
            yield from (failure(error, last=stage == stages[-1]) for stage in stages)
            return
        try:
            for stage in stages:
                yield Answer() if contest is None else contest.run(stage)
        except Exception as error:
            yield failure(error)
            return
        del contest  # Its memory is needed for the next.
