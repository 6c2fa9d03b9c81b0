"""Saying each thing once."""

from collections import defaultdict
from dataclasses import replace

from rlgrade.common.text import listing
from rlgrade.diff.model import Block, Excerpt, Finding, Line, Listing, Text

Key = tuple[str, str, int | None]  # An excerpt's name, its source and its first line.


def merged(findings: list[Finding]) -> list[Finding]:
    """Join equal findings, such as why a file does not import, or that no file is there."""
    groups = defaultdict(list)
    for each in findings:
        groups[repr(each.blocks)].append(each)
    return [
        replace(group[0], name=", ".join(dict.fromkeys(each.name for each in group)))
        for group in groups.values()
    ]


def with_shared_code_once(findings: list[Finding]) -> list[Finding]:
    """List a helper or a base class under the first name that has it, and refer to that later."""
    first_under: dict[tuple[Key | None, Key | None], str] = {}

    def shortened(block: Block, name: str) -> list[Block]:
        if not isinstance(block, Listing):
            return [block]
        pairs = []
        above: dict[str, list[str]] = defaultdict(list)
        for ours, theirs in block.pairs:
            # The student's definition counts as shown, whatever stood beside it.
            key = (_key(ours), None) if ours else (None, _key(theirs))
            under = first_under.setdefault(key, name)
            if under == name:
                pairs.append((ours, theirs))
                continue
            above[under] += [each.name for each in (ours, theirs) if each][:1]
            if any(marked := (_marked_only(ours), _marked_only(theirs))):
                pairs.append(marked)
        notes = [
            Text(f"For the code of {listing(dict.fromkeys(names))}, see {under} above.")
            for under, names in above.items()
        ]
        return [Listing(pairs), *notes] if pairs else [*notes]

    return [
        replace(each, blocks=[new for old in each.blocks for new in shortened(old, each.name)])
        for each in findings
    ]


def _key(excerpt: Excerpt | None) -> Key | None:
    return (excerpt.name, excerpt.source, excerpt.lines[0].number) if excerpt else None


def _marked_only(excerpt: Excerpt | None) -> Excerpt | None:
    if not excerpt or not (marked := [line for line in excerpt.lines if line.marks]):
        return None
    return replace(excerpt, lines=[Line(None, f"… in {excerpt.name}:"), *marked])
