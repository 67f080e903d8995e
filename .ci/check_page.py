"""check_page.py CE: loads `ce explain --html` in Chromium, with markup in all that a user wrote."""

import json
import os
import subprocess
import sys
import tempfile
from html.parser import HTMLParser
from pathlib import Path

MARKUP = '</pre></script><script>document.title="run"</script><img src=x><h1 id="forged">'
TURNS = 1000


class Page(HTMLParser):
    """The tags and text of the page as the browser understood it."""

    def __init__(self) -> None:
        super().__init__()
        self.tags: list[str] = []
        self.text: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append(tag)

    def handle_data(self, data: str) -> None:
        self.text.append(data)


def request(last: str) -> str:
    turn = [{"role": role, "id": MARKUP, "content": MARKUP} for role in ("user", "assistant")]
    orphan = {"role": "tool", "id": MARKUP, "tool_call_id": MARKUP, "content": "lost"}
    messages = [*turn * TURNS, orphan, {"role": "user", "id": MARKUP, "content": last + MARKUP}]
    return json.dumps({"enableSystemDate": False, "messages": messages})


def load(folder: Path, ce: str) -> Page:
    (folder / "previous.json").write_text(request("a"))
    command = [ce, "explain", "--html", "--diff", str(folder / "previous.json")]
    (folder / "page.html").write_bytes(
        subprocess.check_output(command, input=request("b").encode())
    )
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking "
    flags += "disable-component-update disable-sync dump-dom"
    if os.geteuid() == 0:
        flags += " no-sandbox"
    browser = ["chromium", *(f"--{flag}" for flag in flags.split())]
    browser += [f"--user-data-dir={folder / 'profile'}", (folder / "page.html").as_uri()]
    page = Page()
    page.feed(subprocess.check_output(browser, stderr=subprocess.DEVNULL, text=True, timeout=120))
    return page


def main(ce: str) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        page = load(Path(folder), ce)
    assert not {"script", "img", "link"} & set(page.tags), "text became markup"
    assert page.tags.count("h1") == 1, "text became a heading"
    assert page.tags.count("details") == 2 * TURNS + 2, "a section for each message and the repairs"
    assert page.text.count(MARKUP) >= 2 * TURNS, "the text is shown as it is"
    print("the page keeps text as text")


if __name__ == "__main__":
    main(sys.argv[1])
