"""Other people's text, made safe to show."""


def printable(text: str) -> str:
    """Control codes and invisible characters become escapes, so that none can hide or reorder the rest."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)
