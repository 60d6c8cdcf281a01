"""Numbers as captions and messages write them."""


def amount(value: float, digits: int = 6) -> str:
    """Write a number to about this many digits, as 1,114 rather than 1.11e+03."""
    return format(value, ",.0f" if 10 ** (digits - 1) <= abs(value) < 1e12 else f",.{digits}g")


def counted(number: int, noun: str) -> str:
    """Write "1 row" or "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
