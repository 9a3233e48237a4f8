"""Fails if a program written against a release would no longer build.

    check.py [--each-feature]

Each folder of `fixtures/api` holds a program that uses all that one release made public. It is
compiled against this checkout with every released feature, and then crate by crate with the default
features. `--each-feature` also compiles it with no feature and with each alone, which takes much longer.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from syntax import Json

ROOT = Path(__file__).resolve().parents[2]
Features = dict[str, list[str]]
# What these crates had in these releases is now behind default features, as docs/architecture.md warns.
NEED_DEFAULT_FEATURES = {"6ff3314": ["gridloom-experiment", "gridloom-policy"]}


def cargo_metadata(checkout: Path) -> Json:
    return json.loads(subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version=1"], cwd=checkout))


def libraries(metadata: Json) -> dict[str, Json]:
    """The published packages that have a library, by name."""
    published = (package for package in metadata["packages"] if package["publish"] is None)
    return {package["name"]: package for package in published if any("lib" in target["kind"] for target in package["targets"])}


def manifest(listing: Path, released: dict[str, Features], present: dict[str, Json]) -> Iterator[str]:
    """A package whose feature `CRATE-FEATURE` turns on that feature, and expects what it brought when released."""
    yield '[package]\nname = "released-api"\nedition = "2024"\n[lib]\npath = "lib.rs"\n[workspace]\n[dependencies]\nserde = "1"'
    for name in released:
        folder = json.dumps(str(Path(present[name]["manifest_path"]).parent))
        default_features = json.dumps(name in NEED_DEFAULT_FEATURES.get(listing.name, []))
        yield f"{name} = {{ path = {folder}, optional = true, default-features = {default_features} }}"
    yield "[features]"
    for name, features in released.items():
        crate = name.replace("-", "_")
        # The signatures of one crate name the types of others, which a program adds with their default features.
        source = (listing / f"{crate}.rs").read_text()
        named = [other for other in released if other != name and f"{other.replace('-', '_')}::" in source]
        defaults = [f"{other}/default" for other in named if "default" in present[other]["features"]]
        yield f"{crate}-listed = {json.dumps([f'dep:{each}' for each in [name, *named]] + defaults)}"
        for feature in {"default": [], **features}:
            asked = [f"{name}/{feature}"] * (feature in features or feature in present[name]["features"])
            yield f"{crate}-{feature} = []"
            expected = [f"{crate}-{each}" for each in ["listed", *sorted(brought(features, feature))]]
            yield f"with-{crate}-{feature} = {json.dumps(asked + expected)}"


def brought(features: Features, feature: str) -> set[str]:
    """`feature` and the features of the same crate that it turns on."""
    return {feature}.union(*(brought(features, each) for each in features.get(feature, []) if each in features))


def library(listing: Path, released: dict[str, Features]) -> Iterator[str]:
    yield "#![allow(warnings)]"
    for crate in (name.replace("-", "_") for name in released):
        source = json.dumps(str(listing / f"{crate}.rs"))
        yield f'#[cfg(feature = "{crate}-listed")] include!({source});'


def check(listing: Path, each_feature: bool) -> None:
    metadata = cargo_metadata(ROOT)
    released: dict[str, Features] = json.loads((listing / "features.json").read_text())
    package = Path(metadata["target_directory"], "released-api")
    package.mkdir(parents=True, exist_ok=True)
    (package / "Cargo.toml").write_text("\n".join(manifest(listing, released, libraries(metadata))))
    (package / "lib.rs").write_text("\n".join(library(listing, released)))
    (package / "Cargo.lock").write_text((ROOT / "Cargo.lock").read_text())
    choices = [["--all-features"]]
    for name, features in released.items():
        crate, alone = name.replace("-", "_"), {"default": [], **features} if each_feature else ["default"]
        choices += [[f"--features=with-{crate}-{feature}"] for feature in alone]
        choices += [[f"--features={crate}-listed"]] * each_feature
    for choice in choices:
        command = ["cargo", "check", "--quiet", "--target-dir", metadata["target_directory"], *choice]
        if subprocess.run(command, cwd=package, check=False).returncode:
            sys.exit(f"a program written against {listing.name} no longer builds with {choice[0]}")
    print(f"the API of {listing.name} holds in {len(choices)} builds")
    for name in NEED_DEFAULT_FEATURES.get(listing.name, []):
        print(f"  but for {name}, only with its default features")


if __name__ == "__main__":
    for folder in sorted((ROOT / "fixtures/api").glob("*/features.json")):
        check(folder.parent, "--each-feature" in sys.argv)
