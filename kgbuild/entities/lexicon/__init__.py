"""Variants of names. Nothing here is a fact about an entity."""

from importlib.resources import files


def _rows(name: str) -> list[list[str]]:
    return [line.split("|") for line in files(__name__).joinpath(f"{name}.txt").read_text("utf-8").splitlines()]


COUNTRIES = {variant: row[0] for row in _rows("countries") for variant in row}
STATES = frozenset(COUNTRIES.values()) - {
    *("Africa", "Asia", "Europe", "North America", "South America"),
    *("England", "Georgia", "Northern Ireland", "Prussia", "Puerto Rico", "Scotland", "Wales"),
    *("Byzantine Empire", "Czechoslovakia", "Ottoman Empire", "Soviet Union", "Yugoslavia"),
}
"""The names that mean neither a part of another on the list nor a union of others."""
NICKNAMES = {row[0]: frozenset(row[1:]) for row in _rows("nicknames")}
GIVEN_NAMES = {name: gender for gender in ("female", "male") for row in _rows(gender) for name in row}
COMMON_SURNAMES = frozenset(name for row in _rows("surnames") for name in row)
