"""Keep `ce` open, and ask it for one prompt after another."""

import json
import subprocess
from subprocess import PIPE

with subprocess.Popen(["ce", "build", "--jsonl"], stdin=PIPE, stdout=PIPE, encoding="utf-8") as ce:
    assert ce.stdin and ce.stdout
    for question in ["Hello", "And again"]:
        request = {"systemRole": "Be brief.", "messages": [{"role": "user", "content": question}]}
        print(json.dumps(request), file=ce.stdin, flush=True)
        answer = json.loads(ce.stdout.readline())
        if "error" in answer:
            raise ValueError(answer["error"]["message"])
        print(answer["messages"][-1]["content"])
