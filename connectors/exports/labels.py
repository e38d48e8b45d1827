"""Names as keys, for formats that know an entity by nothing else."""

import re
from collections import Counter
from collections.abc import Sequence

from kgbuild.records.graph import Entity


def unique_labels(entities: Sequence[Entity]) -> dict[str, str]:
    """By id: the name on one line. Namesakes add their type, and their id if that is not enough."""
    labels = {entity.id: re.sub(r"[\t\r\n]", " ", entity.name) for entity in entities}
    for suffix in (" ({0.type})", " [{0.id}]"):
        uses = Counter(labels.values())
        for entity in entities:
            if uses[labels[entity.id]] > 1:
                labels[entity.id] += suffix.format(entity)
    return labels
