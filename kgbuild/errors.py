"""Every failure that kgbuild reports. A message names the cause and says what to do next."""


class KgbuildError(Exception):
    """The root of kgbuild's errors."""


class UsageError(KgbuildError):
    """The call itself is wrong, such as an unknown format or an option out of range."""


class InputError(KgbuildError):
    """A file or folder is missing, unreadable or past a limit."""


class ModelError(KgbuildError):
    """A parser or a pre-trained model can't be had."""


class WorkspaceError(KgbuildError):
    """The workspace is missing, held by another writer, or of a newer format."""


class DatabaseError(KgbuildError):
    """A graph database is unreachable or refuses the work."""


class QueryError(KgbuildError):
    """A Cypher query is invalid, or does more than read."""


class UnknownNameError(KgbuildError):
    """No entity or relation has this name."""
