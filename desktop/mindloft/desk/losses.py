"""What an edit would cost, found by comparing a file's parts. With any loss, a copy takes the edit."""

import re
from pathlib import Path

from mindloft.desk.package import Package
from mindloft.desk.stage import Stage

_REBUILT = re.compile(r".*(calcChain\.xml|\.rels|/)")
"""Excel makes its order of calculation anew, and empty lists of links and folders hold nothing."""
_KEPT = {
    "a picture or chart": rb"<w:(drawing|pict|object)\b",
    "a footnote": rb"<w:(foot|end)noteReference\b",
    "a comment": rb"<w:commentReference\b|<(\w+:)?comment ",
    "a field": rb"<w:(fldSimple|fldChar)\b",
    "a section's layout": rb"<w:sectPr\b",
    "a tracked change": rb"<w:(ins|del) ",
}
_FAULTS = {"what a formula refers to": rb"#REF!", "a formula's result": rb' t="e"'}


def losses(name: str, before: bytes, after: bytes) -> list[str]:
    old, new = Package(name, before).parts, Package(name, after).parts
    found = [f"its part {part}" for part in old if part not in new and not _REBUILT.fullmatch(part)]
    if any(part.startswith("_xmlsignatures/") for part in old):
        found.append("its signature")
    changed = [part for part in old if part in new and old[part] != new[part]]

    def gained(pattern: bytes) -> int:
        return sum(
            len(re.findall(pattern, new[part])) - len(re.findall(pattern, old[part])) for part in changed
        )

    found += [what for what, pattern in _KEPT.items() if gained(pattern) < 0]
    return found + [what for what, pattern in _FAULTS.items() if gained(pattern) > 0][:1]


def save_edit(stage: Stage, path: Path, before: bytes, after: bytes, done: str) -> None:
    """``done`` completes "I … in FILE". A file that this job has made has nothing to lose."""
    lost = losses(path.name, before, after)
    target = path
    if lost and path.exists():
        target = stage.diverted[path] = stage.free(path.with_stem(f"{path.stem} (edited)"))
    stage.edit(target, before, after)
    stage.told.append(f"I {done} in {stage.name(target)}.")
    if target != path:
        stage.told.append(f"That is a copy: {path.name} would have lost {' and '.join(lost)}, so I left it.")
    elif lost:
        stage.told.append(f"That cost it {' and '.join(lost)}.")
