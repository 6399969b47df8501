"""Refusing a wrong keyword, or a value of the wrong type, at the door of a public function."""

import difflib
import inspect
from collections.abc import Callable, Collection, Iterable
from functools import wraps
from numbers import Integral, Real
from types import UnionType
from typing import Any, ParamSpec, TypeVar, Union, get_args, get_origin

from codonmesh.model.errors import InputError

P = ParamSpec("P")
T = TypeVar("T")
_NUMBERS = {int: Integral, float: Real}
_IN_WORDS = {"NoneType": "None", "PathLike": "a path", "int": "a whole number", "float": "a number"}


def checked_arguments(function: Callable[P, T]) -> Callable[P, T]:
    """Make a call that does not fit the function's signature raise an `InputError`.

    Annotations that are plain classes, or unions of them, are checked. Others are left alone.
    """
    signature = inspect.signature(function)

    @wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> T:
        try:
            given = signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise InputError(f"{function.__name__}: {error}") from None
        for name, value in given.items():
            _check_type(name, value, signature.parameters[name].annotation)
        return function(*arguments, **keywords)

    return checked


def check_keywords(given: Iterable[str], known: Collection[str]) -> None:
    """Refuse a keyword that a function's `**options` would otherwise swallow."""
    for name in given:
        if name not in known:
            close = difflib.get_close_matches(name, known, 1)
            advice = f"; did you mean `{close[0]}`?" if close else ""
            raise InputError(f"the keyword {name!r} is not known{advice}")


def _check_type(name: str, value: object, annotation: Any) -> None:
    members = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else [annotation]
    kinds = [get_origin(member) or member for member in members]
    if any(
        kind is Any or not isinstance(kind, type) or getattr(kind, "_is_protocol", False)
        for kind in kinds
    ):
        return
    if not isinstance(value, tuple(_NUMBERS.get(kind, kind) for kind in kinds)):
        wanted = " or ".join(_IN_WORDS.get(kind.__name__, kind.__name__) for kind in kinds)
        raise InputError(f"`{name}` must be {wanted}, not {type(value).__name__}")
