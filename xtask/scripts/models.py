"""Write the table of ce-models, and its licence, from LiteLLM's wheel."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

VERSION = "1.115.1"
CRATE = Path(__file__).resolve().parents[2] / "crates/ce-models"

MAKERS = "openai anthropic gemini deepseek mistral xai moonshot zai dashscope minimax".split()
OPEN_HOSTS = ["groq", "cerebras"]
# The families that a maker's own API serves. Its other entries are resold.
OWN = {
    "openai": r"(ft:)?(gpt-|o\d|computer-use)",
    "gemini": r"gemini-(?!gemma)|gemma",
    "mistral": r"(open-)?\w+tral",
    "dashscope": r"qw",
}
UNUSED = re.compile(
    r"tts|robotics|guard|gemini-exp|healthcare|-law|vibe|-fim|mamba|-beta|experimental|-gv2"
    r"|multi-agent|llama2|claude-(v\d|instant)|titan|ergo|muse|@"
    r"|^mistral/mistral-(small|tiny)$"
)
BEDROCK = re.compile(
    r"((?:us|eu|apac|jp|au|ca|in|us-gov|global)\.)?"
    r"((?:anthropic|amazon|meta|mistral|deepseek|openai|qwen|writer|moonshot|moonshotai|zai|minimax"
    r"|google|xai)\.[^/]+)"
)
# Local servers use these names too, so their figures hold only after the host's prefix.
WEIGHTS = re.compile(r"(?!ministral).*\db\b|deepseek-(r1|v3|coder)", re.IGNORECASE)
DATE = re.compile(r"-(\d{8}|\d{4}-\d\d-\d\d)$")

# Names that LiteLLM lacks, and the entry that has their figures.
BORROWED = {
    "claude-3-5-haiku": "anthropic.claude-3-5-haiku-20241022-v1:0",
    "claude-3-5-sonnet": "anthropic.claude-3-5-sonnet-20241022-v2:0",
    "claude-3-7-sonnet": "anthropic.claude-3-7-sonnet-20250219-v1:0",
    "claude-3-opus": "anthropic.claude-3-opus-20240229-v1:0",
    "claude-opus-4": "anthropic.claude-opus-4-20250514-v1:0",
    "claude-opus-4-1": "anthropic.claude-opus-4-1-20250805-v1:0",
    "claude-sonnet-4": "anthropic.claude-sonnet-4-20250514-v1:0",
    "gemini-3-pro-preview": "vertex_ai/gemini-3-pro-preview",
    "gpt-35-turbo": "gpt-3.5-turbo",
    "openai.gpt-oss-120b": "openai.gpt-oss-120b-1:0",
    "openai.gpt-oss-20b": "openai.gpt-oss-20b-1:0",
}
CORRECTIONS: dict[str, Json] = {
    "claude-3-7": {"max_output_tokens": 64_000},
    "claude-3-5": {"max_input_tokens": 200_000},
    # The AI SDK's catalogue disputes its efforts, and a request without one is always taken.
    "mistral-large-latest": {"reasoning_effort_levels": []},
}
# LiteLLM gives now the one and now the other: GPT's input limits, and their windows.
GPT_WINDOWS = {272_000: 400_000, 922_000: 1_050_000}

EFFORTS = "none minimal low medium high xhigh max".split()
FLAGS = {
    "IMAGE": ("supports_vision", True),
    "NO_IMAGE": ("supports_vision", False),
    "PDF": ("supports_pdf_input", True),
    "NO_PDF": ("supports_pdf_input", False),
    "AUDIO": ("supports_audio_input", True),
    "NO_AUDIO": ("supports_audio_input", False),
    "VIDEO": ("supports_video_input", True),
    "NO_VIDEO": ("supports_video_input", False),
    "NO_SAMPLING": ("supports_sampling_params", False),
    "NO_STOP": ("supports_stop_sequences", False),
    "NO_SCHEMA": ("supports_response_schema", False),
    "NO_STRICT": ("bedrock_converse_supports_strict_tools", False),
    "RESPONSES": ("mode", "responses"),
}
RATES = [
    "input_cost_per_token",
    "output_cost_per_token",
    "cache_read_input_token_cost",
    "cache_creation_input_token_cost",
    "cache_creation_input_token_cost_above_1hr",
]


def download() -> tuple[Json, str]:
    """LiteLLM's table and its licence."""
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
        options = ["--no-deps", "--only-binary=:all:", "--dest", folder]
        subprocess.run([*pip, *options, f"litellm=={VERSION}"], check=True)
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            table = wheel.read("litellm/model_prices_and_context_window_backup.json")
            licence = wheel.read(f"litellm-{VERSION}.dist-info/licenses/LICENSE")
    return json.loads(table), licence.decode()


def key(name: str) -> str:
    """What the crate sorts and compares by: `fold` in words.rs."""
    return re.sub(r"[._@ ]", "-", name.partition(":")[0].lower())


def chosen(table: Json) -> Iterator[tuple[str, Json]]:
    for name, entry in table.items():
        if entry.get("mode") not in ("chat", "responses") or UNUSED.search(name):
            continue
        provider = entry["litellm_provider"]
        bare = name.removeprefix(f"{provider}/")
        if provider in ("bedrock", "bedrock_converse") and BEDROCK.fullmatch(name):
            if "openai.gpt-" not in name and not entry.get("supports_native_structured_output"):
                entry = entry | {"supports_response_schema": False}
            yield name, entry
        elif provider in OPEN_HOSTS:
            yield name, entry
        elif provider in MAKERS and re.match(OWN.get(provider, ""), bare):
            if provider == "mistral":
                entry = {"reasoning_effort_levels": []} | entry
            yield name if WEIGHTS.match(bare) else bare, entry
    for name, source in BORROWED.items():
        yield name, table[source]


def limits(name: str, entry: Json) -> list[int]:
    """The window, the input limit and the output limit, or 0."""
    window, output = (int(entry.get(f"max_{side}_tokens") or 0) for side in ("input", "output"))
    for most, whole in GPT_WINDOWS.items():
        if "gpt-" in name and window in (most, whole):
            return [whole, most, output]
    return [window, 0, output if output < window else 0]


def efforts(entry: Json) -> int:
    """A bit for each effort that the entry does not rule out."""
    listed = entry.get("reasoning_effort_levels", EFFORTS)
    return sum(
        1 << bit
        for bit, effort in enumerate(EFFORTS)
        if effort in listed and entry.get(f"supports_{effort}_reasoning_effort", True)
    )


def tiers(entry: Json) -> list[tuple[int, list[float]]]:
    """The prompt size that each tier is above, and its dollars a token, or 0."""
    if ranges := entry.get("tiered_pricing"):
        return [(int(tier["range"][0]), [tier.get(rate, 0) for rate in RATES]) for tier in ranges]
    base = [entry.get(rate) or 0 for rate in RATES]
    if not all(base[:2]):
        return []
    found = [(0, base)]
    sizes = re.findall(r"\binput_cost_per_token_above_(\d+)k_tokens\b", " ".join(entry))
    for size in sorted(map(int, sizes)):
        rates = [entry.get(f"{rate}_above_{size}k_tokens", 0) for rate in RATES]
        # Cache rates are multiples of the input rate.
        scaled = [low * rates[0] / base[0] for low in base]
        found.append((size * 1000, [a or b for a, b in zip(rates, scaled, strict=True)]))
    return found


def figures(name: str, entry: Json) -> str:
    """A `Row`'s fields after its id."""
    for word, correction in CORRECTIONS.items():
        if word in name:
            entry = entry | correction
    sizes = ", ".join(f"{size:_}" for size in limits(name, entry))
    flags = "|".join(flag for flag, (field, value) in FLAGS.items() if entry.get(field) == value)
    prices = ", ".join(
        f"({above:_}, {[round(rate * 1e6, 5) for rate in rates]})" for above, rates in tiers(entry)
    )
    return f"[{sizes}], {flags or 0}, {efforts(entry):#04x}, &[{prices}]"


def without_repeats(rows: dict[str, str]) -> dict[str, str]:
    """Leave out each row that the lookup finds as well by a shorter name."""

    def shorter(name: str) -> str:
        found = BEDROCK.fullmatch(name)
        return found[2] if found else DATE.sub("", name)

    # A model that Bedrock lists only by region still needs a row for the other regions.
    for region in ("global.", "us."):
        rows = {shorter(name): row for name, row in rows.items() if name.startswith(region)} | rows
    kept = (name for name in rows if shorter(name) == name or rows.get(shorter(name)) != rows[name])
    return {name: rows[name] for name in kept}


def aliases(table: Json, rows: dict[str, str]) -> Iterator[tuple[str, str]]:
    for name, entry in table.items():
        provider, _, bare = name.rpartition("/")
        target = entry.get("alias_of", "").removeprefix(f"{provider}/")
        if provider in ("", *MAKERS) and target in rows:
            yield bare, target


def array(declaration: str, lines: dict[str, str]) -> str:
    by_key = {key(name): line for name, line in lines.items()}
    body = "".join(f"{by_key[name]},\n" for name in sorted(by_key))
    return f"\npub(crate) static {declaration} = &[\n{body}];\n"


def source(table: Json) -> str:
    rows = without_repeats({name: figures(name, entry) for name, entry in chosen(table)})
    tuned = {name.removeprefix("ft:"): rows.pop(name) for name in list(rows) if name[:3] == "ft:"}

    def lines(rows: dict[str, str]) -> dict[str, str]:
        return {name: f'Row("{name}", {row})' for name, row in rows.items()}

    return (
        f"//! Made by `cargo xtask models` from the table of `litellm` {VERSION}. Do not edit.\n"
        "//! Copyright (c) 2023 Berri AI, under the MIT licence in `LICENSE-LITELLM`.\n\n"
        "#[allow(clippy::wildcard_imports)]\nuse crate::row::{Row, flags::*};\n"
        + array("MODELS: &[Row]", lines(rows))
        + array("FINE_TUNED: &[Row]", lines(tuned))
        + array("ALIASES: &[(&str, &str)]", {a: f'("{a}", "{b}")' for a, b in aliases(table, rows)})
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    table, licence = download()
    for name, text in {"src/generated.rs": source(table), "LICENSE-LITELLM": licence}.items():
        if not check:
            (CRATE / name).write_text(text)
        elif (CRATE / name).read_text() != text:
            sys.exit(f"{name} of ce-models is stale: run `cargo xtask models`")


if __name__ == "__main__":
    main()
