"""Print the memory of a conversation as it grows to 10,000 steps, beside what it holds."""

import resource
from pathlib import Path

from ce_engine import Conversation

ANSWER = '{"content": [{"type": "text", "text": "Answer %d. %s"}], "stop_reason": "end_turn"}'
WORDS = "Some more words. " * 15


def resident_mb() -> float:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * resource.getpagesize() / 1e6


def main() -> None:
    chat = Conversation("claude-sonnet-5-5")
    for step in range(1, 10_001):
        chat.user(f"Question {step}. {WORDS}")
        chat.prepare().read(ANSWER % (step, WORDS))
        if step % 2_000 == 0:
            print(f"{step:,} steps: {resident_mb():.1f} MB")
    print(f"Saved, it has {len(chat.to_json()) / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
