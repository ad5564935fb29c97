"""Keeping text text in a spreadsheet."""


def inert(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    is_formula = isinstance(value, str) and len(value) > 1 and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
