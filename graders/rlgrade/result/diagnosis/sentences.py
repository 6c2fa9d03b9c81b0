"""What is said both of an exception and of a slip in the source."""

CARET = "`^` is exclusive or in Python. For a power, write `**`."
SLASH = "`/` gives a float, where a whole number is needed. `//` gives one."


def gives_none(method: str) -> str:
    return f"`{method}` changes its object in place and returns None"


def hidden(name: str) -> str:
    return f"variable `{name}` hides the function `{name}`. Give it another name."


def keys_for_values(mapping: str) -> str:
    return (
        f"`{mapping}` is a dict, and going through a dict gives its keys. Its values are "
        f"`{mapping}.values()`."
    )
