"""An exception for each thing that a caller can do about it."""


class Error(Exception):
    """Any error of the engine's."""

    kind = "error"
    #: The size of a prompt that does not fit, where that is known.
    tokens: int | None = None
    #: The most that would fit, likewise.
    limit: int | None = None


class RequestError(Error, ValueError):
    """The request cannot be read, or cannot be sent to this API however it is rewritten."""

    kind = "request"


class OverBudgetError(Error):
    """The system text, the tools, the pinned messages and the question do not fit by themselves."""

    kind = "over_budget"


class LossError(Error):
    """Content or a setting would be lost, and the request has `fail_on_loss`."""

    kind = "loss"


class StaleTurnError(Error):
    """The turn has been read already, or another turn of its conversation has."""

    kind = "stale_turn"


class StalledError(Error):
    """Ten replies in a row were not done, and had no call to run."""

    kind = "stalled"


class ReplyError(Error):
    """There is no reply to store."""


class ContextOverflowError(ReplyError):
    """The provider says that the prompt is too long. A conversation's next turn is smaller."""

    kind = "overflow"


class RetryableError(ReplyError):
    """The provider or the connection failed, and the same request may work later."""

    kind = "retryable"


class ProviderError(ReplyError):
    """The provider refused the request, and would again."""

    kind = "provider"


class UnreadableReplyError(ReplyError):
    """What was read is no reply of this API's."""

    kind = "unreadable_reply"


_BY_KIND = {it.kind: it for it in [*Error.__subclasses__(), *ReplyError.__subclasses__()]}


def make(kind: str, message: str, tokens: int | None, limit: int | None) -> Error:
    """The exception for an error of the native part's."""
    error = _BY_KIND[kind](message)
    error.tokens, error.limit = tokens, limit
    return error
