"""Making text from users and plugins safe to print."""


def one_line(text: str) -> str:
    """The text with line breaks, terminal escapes and other control characters as spaces."""
    return "".join(character if character.isprintable() else " " for character in text)
