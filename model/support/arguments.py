"""Refusing a wrong keyword, or a value of the wrong type, at the start of a public function."""

import difflib
import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from numbers import Integral, Real
from types import UnionType
from typing import Any, ParamSpec, TypeVar, Union, Unpack, get_args, get_origin

import numpy as np

from codonmesh.model.errors import InputError

P = ParamSpec("P")
T = TypeVar("T")
# What stands in for a declared type: numpy's numbers and arrays serve as well as Python's.
_WIDER: dict[type, Any] = {bool: bool | np.bool_, int: Integral, float: Real, Sequence: Iterable}
_IN_WORDS = {
    "NoneType": "None",
    "PathLike": "a path",
    "int": "a whole number",
    "float": "a number",
    "bool": "True or False",
    "Sequence": "a list",
    "Iterable": "a list",
}


def checked_arguments(function: Callable[P, T]) -> Callable[P, T]:
    """Make a call that does not fit the function's signature raise an `InputError`.

    Annotations that are plain classes, or unions of them, are checked. Others are left alone.

    Keywords that several functions share are declared once, as `**options: Unpack[Keywords]`.
    Each field of that `TypedDict` is `Annotated` with its meaning. They are added to the signature
    and to the docstring's last section, `Parameters`, so that `help` and notebooks show them too.
    """
    declared = inspect.signature(function)
    own = {n: p for n, p in declared.parameters.items() if p.kind != p.VAR_KEYWORD}
    shared = _shared_keywords(declared)
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=..., annotation=kind)
        for name, (kind, _) in shared.items()
    ]
    signature = declared.replace(parameters=[*own.values(), *added])

    @wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> T:
        for name in keywords.keys() - signature.parameters.keys():
            close = difflib.get_close_matches(name, signature.parameters, 1)
            advice = f"; did you mean `{close[0]}`?" if close else ""
            raise InputError(f"the keyword {name!r} is not known{advice}")
        try:
            given = signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise InputError(f"{function.__name__}: {error}") from None
        for name, value in given.items():
            _check_type(name, value, signature.parameters[name].annotation)
        return function(*arguments, **keywords)

    entries = (f"\n{name}\n{textwrap.indent(text, '    ')}" for name, (_, text) in shared.items())
    checked.__doc__ = inspect.cleandoc(function.__doc__ or "") + "".join(entries)
    checked.__signature__ = signature  # type: ignore[attr-defined]
    return checked


def those_of(keywords: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """The `given` keywords that are fields of this `TypedDict` or dataclass."""
    return {name: value for name, value in given.items() if name in keywords.__annotations__}


def _shared_keywords(signature: inspect.Signature) -> dict[str, tuple[Any, ...]]:
    """The type and the meaning of each keyword that `**options` stands for."""
    for parameter in signature.parameters.values():
        if get_origin(parameter.annotation) is Unpack:
            fields = get_args(parameter.annotation)[0].__annotations__
            return {name: get_args(field) for name, field in fields.items()}
    return {}


def _check_type(name: str, value: object, annotation: Any) -> None:
    members = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else [annotation]
    kinds = [get_origin(member) or member for member in members]
    if any(
        kind is Any or not isinstance(kind, type) or getattr(kind, "_is_protocol", False)
        for kind in kinds
    ):
        return
    if not isinstance(value, tuple(_WIDER.get(kind, kind) for kind in kinds)):
        wanted = " or ".join(_IN_WORDS.get(kind.__name__, kind.__name__) for kind in kinds)
        found = "None" if value is None else type(value).__name__
        raise InputError(f"`{name}` must be {wanted}, not {found}")
