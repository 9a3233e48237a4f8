"""Writes a program that uses everything that a checkout makes public, for `check.py` to compile.

    record.py CHECKOUT FOLDER

FOLDER gets one Rust file for each library, and `features.json`.
"""

import json
import os
import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from check import Features, cargo_metadata, libraries
from syntax import Json, Syntax, Unnameable, only
from uses import Uses, features_of

# The standard library's items are defined in private modules below these.
NESTED_STD_MODULES = {"atomic", "mpsc"}


class Library:
    def __init__(self, documentation: Path, features: Features) -> None:
        self.name, self.json = documentation.stem, json.loads(documentation.read_text())
        # Rustdoc does not say which of these a derived implementation needs.
        self.serde_features = {name for name, brings in features.items() if name == "serde" or "dep:serde" in brings}

    def definition(self, item_id: int) -> tuple[str, ...]:
        """Where an item is defined, which identifies it across crates."""
        if summary := self.json["paths"].get(str(item_id)):
            return (summary["kind"], *summary["path"])
        raise Unnameable(item_id)

    def public_items(self) -> Iterator[tuple[str, int, list[str]]]:
        """Each public path, shortest first, with its item and the features that it needs."""
        index = self.json["index"]
        modules: deque[tuple[str, int, list[str]]] = deque([(self.name, self.json["root"], [])])
        while modules:
            prefix, module, inherited = modules.popleft()
            for item in (index[str(each)] for each in index[str(module)]["inner"]["module"]["items"]):
                features, name, target = inherited + features_of(item), item["name"], item["id"]
                if export := item["inner"].get("use"):
                    name, target = export["name"], export["id"]
                    if export["is_glob"]:
                        if str(target) not in index:
                            sys.exit(f"{prefix} re-exports {export['source']}::*, which cannot be listed; name its items")
                        modules.append((prefix, target, features))
                        continue
                yield f"{prefix}::{name}", target, features
                if "module" in index.get(str(target), {"inner": {}})["inner"]:
                    modules.append((f"{prefix}::{name}", target, features))


def public_path(paths: dict[tuple[str, ...], str], library: Library, item_id: int) -> str:
    definition = library.definition(item_id)
    _, crate, *modules, name = definition
    if crate in ("std", "core", "alloc"):
        return "::".join(["std", modules[0], *NESTED_STD_MODULES.intersection(modules), name])
    if crate.startswith("serde"):
        return f"serde::{name}"
    if definition not in paths:
        raise Unnameable(definition)
    return paths[definition]


def listing(library: Library, paths: dict[tuple[str, ...], str]) -> Iterator[str]:
    uses = Uses(library.json["index"], Syntax(partial(public_path, paths, library)))
    for path, item_id, features in library.public_items():
        item = library.json["index"].get(str(item_id))
        lines: list[tuple[str, list[Json]]] = []
        with suppress(Unnameable):
            if item and paths[library.definition(item_id)] == path:
                lines += uses.of(item, path)
        for line, sources in lines or [(f"use {path};", [])]:
            needed = {*features, *(feature for source in sources for feature in features_of(source))}
            needed |= library.serde_features if "serde::" in line else set()
            conditions = "".join(f'#[cfg(feature = "{library.name}-{feature}")] ' for feature in sorted(needed))
            yield f"{conditions}const _: () = {{ {line} }};\n"


def main(checkout: Path, folder: Path) -> None:
    os.chdir(checkout)
    metadata = cargo_metadata(checkout)
    features = {name: package["features"] for name, package in libraries(metadata).items()}
    # Rustdoc's JSON is unstable, so only recording depends on it. The listing is plain Rust.
    unstable = {"RUSTC_BOOTSTRAP": "1", "RUSTDOCFLAGS": "-Z unstable-options --output-format json"}
    packages = [f"--package={name}" for name in features]
    subprocess.run(["cargo", "doc", "--no-deps", "--lib", "--all-features", *packages], env=os.environ | unstable, check=True)
    documentation = Path(metadata["target_directory"], "doc")
    found = [Library(documentation / f"{name.replace('-', '_')}.json", own) for name, own in features.items()]
    paths: dict[tuple[str, ...], str] = {}
    for library in found:
        for path, item_id, _ in library.public_items():
            if str(item_id) in library.json["index"] and only(library.json["index"][str(item_id)]["inner"])[0] != "variant":
                paths.setdefault(library.definition(item_id), path)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "features.json").write_text(json.dumps(features, indent=1) + "\n")
    for library in found:
        lines = dict.fromkeys(listing(library, paths))
        (folder / f"{library.name}.rs").write_text("// Written by .ci/api/record.py. Never edit it.\n" + "".join(lines))


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
