"""A context engine: from a conversation to a request that the model accepts, and back.

`Conversation` is the place to start. `build` and `read_reply` do the same with no state.
"""

from ._conversation import Conversation
from ._errors import (
    ContextOverflowError,
    Error,
    LossError,
    OverBudgetError,
    ProviderError,
    ReplyError,
    RequestError,
    RetryableError,
    StaleTurnError,
    StalledError,
    UnreadableReplyError,
)
from ._native import VERSION, Event
from ._results import Call, Explanation, Repair, Reply, Usage
from ._turn import Stream, Turn, build, read_reply

__version__ = VERSION
__all__ = [
    "Call",
    "ContextOverflowError",
    "Conversation",
    "Error",
    "Event",
    "Explanation",
    "LossError",
    "OverBudgetError",
    "ProviderError",
    "Repair",
    "Reply",
    "ReplyError",
    "RequestError",
    "RetryableError",
    "StaleTurnError",
    "StalledError",
    "Stream",
    "Turn",
    "UnreadableReplyError",
    "Usage",
    "build",
    "read_reply",
]
