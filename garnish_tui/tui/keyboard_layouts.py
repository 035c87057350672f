"""Where the letters of the Cyrillic and Greek layouts are on a US keyboard."""

# Punctuation is left out: nothing tells a Greek layout's ";" from a Latin layout's.
_LAYOUTS = (
    ("йцукенгшщзхъфывапролджэячсмитьбюё", "qwertyuiop[]asdfghjkl;'zxcvbnm,.`"),
    ("ЙЦУКЕНГШЩЗХЪФЫВАПРОЛДЖЭЯЧСМИТЬБЮЁ", 'QWERTYUIOP{}ASDFGHJKL:"ZXCVBNM<>~'),
    ("іїєўІЇЄЎ", "s]'oS}\"O"),  # Where Ukrainian and Belarusian differ from Russian.
    ("ςερτυθιοπασδφγηξκλζχψωβνμ", "wertyuiopasdfghjklzxcvbnm"),
    ("ΕΡΤΥΘΙΟΠΑΣΔΦΓΗΞΚΛΖΧΨΩΒΝΜ", "ERTYUIOPASDFGHJKLZXCVBNM"),
)
_US_KEYS = {letter: key for layout in _LAYOUTS for letter, key in zip(*layout, strict=True)}


def by_position(key: str) -> str:
    """The US key in the same place. It is for looking up an action, never for typed text."""
    modifiers, plus, letter = key.rpartition("+")
    return modifiers + plus + _US_KEYS.get(letter, letter)
