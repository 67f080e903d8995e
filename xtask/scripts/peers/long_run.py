"""Print the memory of a conversation as it grows to 10,000 steps, beside what it holds."""

import resource

from ce_engine import Conversation

ANSWER = '{"content": [{"type": "text", "text": "Answer %d. %s"}], "stop_reason": "end_turn"}'
WORDS = "Some more words. " * 15


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3


def main() -> None:
    chat, start = Conversation("claude-sonnet-5-5"), 0.0
    for step in range(1, 10_001):
        chat.user(f"Question {step}. {WORDS}")
        chat.prepare().read(ANSWER % (step, WORDS))
        # The first step loads the tokenizer.
        start = start or peak_mb()
        if step in (1_000, 3_000, 10_000):
            print(f"{step:,} steps: {peak_mb() - start:.1f} MB more than after the first")
    print(f"Saved, it has {len(chat.to_json()) / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
