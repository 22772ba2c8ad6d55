"""For tests of the Python package."""

import ingot


def raises(text, function, /, *positional, **named):
    """Expects an `ingot.Error` with the text in its message."""
    try:
        function(*positional, **named)
    except ingot.Error as error:
        assert text in str(error), f"no '{text}' in:\n{error}"
    else:
        raise AssertionError(f"no error with '{text}'")
