"""The user's corrections. They name things, since entity ids change when new documents bring a fuller name."""

from collections.abc import Iterable

from msgspec import Struct


class EntityKey(Struct, frozen=True):
    """An entity as it was when the user corrected it."""

    id: str
    name: str
    type: str


class MergeEntities(Struct, frozen=True, tag="merge"):
    source: EntityKey
    target: EntityKey

    def __str__(self) -> str:
        return f"merge {self.source.name} into {self.target.name}"


class SplitEntity(Struct, frozen=True, tag="split"):
    entity: EntityKey
    documents: tuple[str, ...]
    name: str

    def __str__(self) -> str:
        return f"split {self.name} from {self.entity.name} in {', '.join(self.documents)}"


def is_among(document: str, labels: Iterable[str]) -> bool:
    """A label is that of a document, of a file that has it as a row, or of a folder."""
    return any(document == label or document.startswith((f"{label}/", f"{label}#")) for label in labels)


class RenameRelation(Struct, frozen=True, tag="rename-relation"):
    relation: str
    """Here and below, the name that the relation had before any renaming."""
    name: str

    def __str__(self) -> str:
        return f"rename {self.relation} to {self.name}"


class MergeRelations(Struct, frozen=True, tag="merge-relations"):
    source: str
    target: str
    reverse: bool

    def __str__(self) -> str:
        return f"merge {self.source} into {self.target}" + (", reversed" if self.reverse else "")


class Verdict(Struct, frozen=True, tag="verdict"):
    subject: EntityKey
    relation: str
    object: EntityKey
    true: bool

    def __str__(self) -> str:
        return f"{'accept' if self.true else 'reject'} {self.subject.name} {self.relation} {self.object.name}"


Correction = MergeEntities | SplitEntity | RenameRelation | MergeRelations | Verdict
