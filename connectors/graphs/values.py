"""The shape of a query's results, whichever database gave them."""

import datetime
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any


def node(label: str | None, properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"_label": label, **dict(sorted(properties.items()))}


def edge(edge_type: str, properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"_type": edge_type, **dict(sorted(properties.items()))}


def path(nodes: list[Any], edges: list[Any]) -> dict[str, Any]:
    return {"nodes": nodes, "relationships": edges}


def plain(value: Any, unwrap: Callable[[Any], Any]) -> Any:
    """A value that JSON can hold. `unwrap` turns a driver's own types into the shapes above, and keeps others."""
    match value := unwrap(value):
        case None | bool() | int() | str():
            return value
        case float():
            return value if math.isfinite(value) else None
        case Decimal():  # Ladybug's sums of integers
            return int(value) if value == int(value) else float(value)
        case list() | tuple():
            return [plain(item, unwrap) for item in value]
        case dict():
            return {str(key): plain(item, unwrap) for key, item in value.items()}
        case datetime.date() | datetime.time():
            return value.isoformat()
        case _:
            return str(value)
