"""Lists the public API from the pages of `cargo doc`, and compares it with `public-api.txt`.

A line that is gone or changed breaks programs. A new line only needs `--record`.
"""

import argparse
import html
import re
import sys
from collections.abc import Iterator
from pathlib import Path

LISTING = Path(__file__).with_name("public-api.txt")
PAGE = re.compile(r"(struct|enum|trait|fn|type|constant)\.(\w+)\.html")
DECLARATION = re.compile(r'<pre class="rust item-decl"><code>(.*?)</code></pre>', re.DOTALL)
HEADER = re.compile(
    r'<section id="([a-z]+)[^"]*"[^>]*>(?:(?!</?section).)*?'
    r'<h[34] class="code-header">(.*?)</h[34]>',
    re.DOTALL,
)
# Auto traits that programs rely on. The others depend on the compiler.
KEPT_AUTO_TRAITS = re.compile(r"\b(Send|Sync) for\b")


def plain(markup: str) -> str:
    text = html.unescape(re.sub(r"<[^>]*>", "", markup.replace("<div", " <div")))
    text = re.sub(r"\s+", " ", text.replace("ⓘ", ""))
    return text.replace("( ", "(").replace(", )", ")").strip()


def members(page: str) -> Iterator[str]:
    own, _, rest = page.partition('id="synthetic-implementations"')
    own = own.partition('id="blanket-implementations"')[0]
    in_trait_impl = False
    for section, markup in HEADER.findall(own):
        line = plain(markup)
        if section == "impl":
            in_trait_impl = " for " in line
            if in_trait_impl:
                yield line
        elif not in_trait_impl:
            yield f"required {line}" if section == "tymethod" else line
    automatic = HEADER.findall(rest.partition('id="blanket-implementations"')[0])
    yield from filter(KEPT_AUTO_TRAITS.search, (plain(markup) for _, markup in automatic))


def listing(docs: Path) -> set[str]:
    lines = set()
    for path in docs.glob("reid*/**/*.html"):
        item, page = PAGE.fullmatch(path.name), path.read_text(encoding="utf-8")
        declaration = DECLARATION.search(page)
        modules = path.parent.relative_to(docs).parts
        # Pages without a declaration only redirect. `reid_linalg` makes no promise.
        if item and declaration and modules[0] != "reid_linalg":
            name = "::".join((*modules, item[2]))
            lines.add(f"{name}: {plain(declaration[1]).partition('{')[0].strip()}")
            # An alias's page lists the members of the type that it names.
            if item[1] != "type":
                lines.update(f"{name}: {member}" for member in members(page))
    return lines


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("docs", type=Path, help="the folder that `cargo doc` wrote")
    parser.add_argument("--record", action="store_true", help="add the new lines to the listing")
    arguments = parser.parse_args()

    current = listing(arguments.docs)
    recorded = set(LISTING.read_text(encoding="utf-8").splitlines())
    if arguments.record:
        recorded |= current
        LISTING.write_text("".join(f"{line}\n" for line in sorted(recorded)), encoding="utf-8")
    for line in sorted(recorded - current):
        print(f"gone or changed, which breaks programs: {line}")
    for line in sorted(current - recorded):
        print(f"new, so run this with --record: {line}")
    return int(current != recorded)


if __name__ == "__main__":
    sys.exit(main())
