"""An immutable JSON object that checks the types of the keys it knows, and keeps the others.

It is not a pydantic model, because importing pydantic would use a third of the board's start-up
budget. ``schema`` derives pydantic models from the same declarations when they are needed.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from typing import (
    Any,
    ClassVar,
    NamedTuple,
    NoReturn,
    Self,
    dataclass_transform,
    get_args,
    get_origin,
)

from quests_store.errors import UnreadableQuest

_Reader = Callable[[Any], Any]

_IN_WORDS = {str: "text", int: "a whole number", bool: "true or false"}


class WrongType(UnreadableQuest):
    """Each fault is a relative path and a message, such as ``[1].name: must be text``."""

    def __init__(self, *faults: str) -> None:
        super().__init__(*faults)
        self.faults = faults

    def __str__(self) -> str:
        return "; ".join(f[1:] if f[0] == "." else f"quest{f}" for f in self.faults)


class Key(NamedTuple):
    """The declaration of one key. ``key`` explains the fields that a declaration gives."""

    description: str = ""
    choices: tuple[Any, ...] = ()
    required: bool = False
    required_for: tuple[str, ...] = ()
    mcp: bool = False
    annotation: Any = None
    in_extra: bool = False


def key(
    description: str,
    *,
    choices: tuple[Any, ...] = (),
    required: bool = False,
    required_for: tuple[str, ...] = (),
    mcp: bool = False,
) -> Any:
    """Declare a key of an element. Its default is the empty value of its type.

    ``choices`` are the allowed values. ``required`` means present and not empty.
    ``required_for`` applies both rules only to elements whose ``type`` it lists.
    ``mcp`` lets an agent set the key through the MCP tools.
    """
    return Key(description, choices, required, required_for, mcp)


def declared_keys(element: "type[Element]") -> Mapping[str, Key]:
    """Every declared key by name, including those that are stored in ``extra``."""
    return element._keys


def bare_string_key(element: "type[Element]") -> str:
    """The key that a plain string stands for, if the element may be written as one."""
    return element._bare_string_key


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Element:
    """A subclass declares its keys as annotated attributes, in the order they are written.

    Keys that Questmaster does not know are declared in a nested class called ``_Extra``. They are
    stored in ``extra`` and their types are not checked on reading, because another program may
    use the same name for something else.
    """

    _always_written: ClassVar[tuple[str, ...]] = ()
    _bare_string_key: ClassVar[str] = ""
    _keys: ClassVar[dict[str, Key]] = {}
    _kinds: ClassVar[dict[str, Any]]
    _defaults: ClassVar[dict[str, Any]]
    _readers: ClassVar[dict[str, _Reader]]

    def __init_subclass__(cls) -> None:
        for name, annotation in cls.__annotations__.items():
            if isinstance(declared := vars(cls).get(name), Key):
                cls._keys = cls._keys | {name: declared._replace(annotation=annotation)}
                setattr(cls, name, _empty_value(annotation))
        if extra := vars(cls).get("_Extra"):
            cls._keys = cls._keys | {
                name: getattr(extra, name)._replace(annotation=annotation, in_extra=True)
                for name, annotation in extra.__annotations__.items()
            }
        cls._kinds = getattr(cls, "_kinds", {}) | cls.__annotations__
        cls._defaults = {key: getattr(cls, key) for key in cls._kinds}
        cls._readers = {key: _reader(kind) for key, kind in cls._kinds.items()}

    def __init__(self, /, **keys: object) -> None:
        self._fill(keys)

    @cached_property
    def extra(self) -> Mapping[str, Any]:
        """The keys that are not attributes, with their values as they were read."""
        return {}

    @classmethod
    def from_dict(cls, data: object) -> Self:
        """The reverse of ``to_dict``."""
        if not isinstance(data, dict):
            if isinstance(data, cls):
                return data
            if not (cls._bare_string_key and isinstance(data, str)):
                raise WrongType(": must be an object")
            data = {cls._bare_string_key: data}
        element = object.__new__(cls)
        element._fill(data)
        return element

    def _fill(self, data: dict[str, Any]) -> None:
        """Known keys match in any case, and null means absent."""
        kinds, values, extra = self._kinds, self.__dict__, {}
        faults: list[str] = []
        for key, value in data.items():
            if type(value) is kinds.get(key):
                values[key] = value
            elif (name := key.lower()) not in kinds:
                extra[key] = value
            elif value is not None:
                try:
                    values[name] = self._readers[name](value)
                except WrongType as wrong:
                    faults += (f".{name}{fault}" for fault in wrong.faults)
        if faults:
            raise WrongType(*faults)
        if extra:
            values["extra"] = extra

    def replace(self, /, **changes: object) -> Self:
        """A copy with some keys changed."""
        return self.from_dict(self._members() | changes)

    def without(self, *keys: str) -> Self:
        """A copy with some keys left out."""
        return self.from_dict(
            {key: value for key, value in self._members().items() if key not in keys}
        )

    def to_dict(self) -> dict[str, Any]:
        """The JSON form: keys in canonical order, empty optional ones left out."""
        written = {
            key: _plain(value)
            for key, default in self._defaults.items()
            if (value := getattr(self, key)) != default or key in self._always_written
        }
        return {**written, **self.extra}

    def _members(self) -> dict[str, Any]:
        return {**{key: getattr(self, key) for key in self._kinds}, **self.extra}

    def __eq__(self, other: object) -> bool:
        return self is other or (type(other) is type(self) and other._members() == self._members())

    def __hash__(self) -> int:
        return hash(tuple(getattr(self, key) for key in self._kinds))

    def __repr__(self) -> str:
        keys = ", ".join(f"{key}={value!r}" for key, value in self.to_dict().items())
        return f"{type(self).__name__}({keys})"

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} cannot be changed: use replace()")

    __delattr__ = __setattr__


def _empty_value(kind: Any) -> Any:
    return None if type(None) in get_args(kind) else kind()


def _reader(kind: Any) -> _Reader:
    if get_origin(kind) is tuple:
        return partial(_read_list, _reader(get_args(kind)[0]))
    plain: type = without_none(kind)
    return plain.from_dict if issubclass(plain, Element) else partial(_read_scalar, plain)


def without_none(kind: Any) -> Any:
    """Turn ``int | None`` into ``int``, and leave any other type as it is."""
    return get_args(kind)[0] if type(None) in get_args(kind) else kind


def _read_scalar(kind: type, value: Any) -> Any:
    if type(value) is kind or (isinstance(value, kind) and not isinstance(value, bool)):
        return value
    raise WrongType(f": must be {_IN_WORDS[kind]}")


def _read_list(reader: _Reader, values: Any) -> tuple[Any, ...]:
    if type(values) is not list and (
        isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable)
    ):
        raise WrongType(": must be a list")
    read, faults = [], []
    for position, value in enumerate(values):
        try:
            read.append(reader(value))
        except WrongType as wrong:
            faults += [f"[{position}]{fault}" for fault in wrong.faults]
    if faults:
        raise WrongType(*faults)
    return tuple(read)


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return [_plain(part) for part in value]
    return value.to_dict() if isinstance(value, Element) else value
