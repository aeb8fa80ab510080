"""Fails if the documented Rust API of one build lacks anything of another's.

Usage: api.py RELEASED_DOCS TODAYS_DOCS, each rustdoc's HTML for a crate that re-exports memsys.
That has the items of the release's inner crates, which cargo-semver-checks would not see.
"""

import html
import re
import sys
from pathlib import Path

# Signatures, trait implementations, variants and fields.
MEMBER = re.compile(
    r'<h[34] class="code-header">(.*?)</h[34]>'
    r'|<span id="[\w.]*field\.\w+" class="[^"]*section-header">.*?<code>(.*?)</code>',
    re.DOTALL,
)
DECLARATION = re.compile(r'<pre class="rust item-decl">(.*?)</pre>', re.DOTALL)


def plain(signature: str) -> str:
    text = html.unescape(re.sub(r"<[^>]*>", "", signature.replace("<div", " <div")))
    return " ".join(text.replace("ⓘ", "").split())


def api(folder: Path) -> set[str]:
    items = set()
    for page in folder.rglob("*.*.html"):
        text = page.read_text().split('id="blanket-implementations"')[0]
        if 'http-equiv="refresh"' in text:
            continue
        name = page.relative_to(folder)
        items.add(str(name))
        found = ["".join(groups) for groups in MEMBER.findall(text)]
        if page.name.startswith(("fn.", "constant.", "type.")):
            found += DECLARATION.findall(text)
        items.update(f"{name}: {plain(signature)}" for signature in found)
    return items


released, today = (api(Path(folder)) for folder in sys.argv[1:])
assert any("fn leak_check" in item for item in released), "rustdoc's HTML was not understood"
# The release's `Runtime` got its methods by dereferencing to a type that `memsys` did not export.
released = {it for it in released if not re.match(r"struct.Runtime.*\b(Deref|Target)\b", it)}
# A type may gain an auto trait, such as `Send`.
released = {it for it in released if not re.search(r": impl(<.*>)? !\w+ for ", it)}
for item in sorted(released - today):
    print("gone or changed:", item)
print(f"{len(released & today)} of the release's {len(released)} items are unchanged")
sys.exit(not released <= today)
