"""Answers that are kept until a session takes in its next event. One stop asks the same things again and again."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from supervisor.state.session import Session

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


class _Answers(NamedTuple):
    position: int
    by_question: dict[Hashable, Any]


_answers: WeakKeyDictionary[Session, _Answers] = WeakKeyDictionary()


def until_next_event(
    ask: Callable[Concatenate[Session, Arguments], Answer],
) -> Callable[Concatenate[Session, Arguments], Answer]:
    """Remember a function's answers. Its arguments must be hashable, and nobody may change what it returns."""

    @wraps(ask)
    def remembering(state: Session, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        answers = _answers.get(state)
        if answers is None or answers.position != state.position:
            answers = _answers[state] = _Answers(state.position, {})
        question = (ask, args, tuple(kwargs.items()))
        if question not in answers.by_question:
            answers.by_question[question] = ask(state, *args, **kwargs)
        answer: Answer = answers.by_question[question]
        return answer

    return remembering
