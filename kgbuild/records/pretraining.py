"""What `pretrain` reports."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Pretrained:
    folder: str
    sentences: int
    textual_relations: int
    """The paths that occurred with a relation of the knowledge base and passed the filters."""
    new_relations: list[str]
