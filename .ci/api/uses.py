"""For each kind of public item, Rust that compiles only while the item keeps its promises."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from syntax import Generics, Json, Syntax, Unnameable, only

# The compiler implements these, and stable Rust cannot name them.
UNSTABLE_TRAITS = {"Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin"}

# A line of Rust, with the items whose `cfg` it needs.
Use = tuple[str, list[Json]]


def features_of(item: Json) -> list[str]:
    """The features that the item's own `cfg` names, and those of the modules that hold its source."""
    own = re.findall(r'name: "feature", value: Some\("([\w-]+)"', "".join(each.get("other", "") for each in item["attrs"] if isinstance(each, dict)))
    return own + (features_of_module(Path(item["span"]["filename"])) if item["span"] else [])


@cache
def features_of_module(file: Path) -> list[str]:
    """Rustdoc drops a private module with its `cfg`, so this reads the declaration, from the current folder."""
    parent = file.with_name("lib.rs") if file.parent.name == "src" else file.parent.with_suffix(".rs")
    if parent == file or not parent.is_file():
        return []
    declaration = re.search(rf"#\[cfg\((.*)\)\]\n(?:pub\S* )?mod {file.stem};", parent.read_text())
    return re.findall(r'feature = "([\w-]+)"', declaration[1] if declaration else "") + features_of_module(parent)


def with_lifetime(text: str, name: str) -> str:
    """Names every lifetime that `text` elides."""
    return re.sub(r"&(?!')", f"&{name} ", text).replace("'_", name)


class Uses:
    def __init__(self, index: Json, syntax: Syntax) -> None:
        self.index, self.syntax = index, syntax

    def items(self, ids: list[int | None]) -> list[Json]:
        return [self.index[str(each)] for each in ids if str(each) in self.index]

    def of(self, item: Json, path: str) -> Iterator[Use]:
        kind, inner = only(item["inner"])
        if kind == "function":
            yield self.call(self.syntax, inner, path, []), []
        elif kind == "constant":
            yield f"const C: {self.syntax.type(inner['type'])} = {path};", []
        elif kind == "type_alias":
            generics = self.syntax.generics(inner["generics"])
            yield f"fn f{generics.declaration()}(x: {path}{generics.arguments()}) -> {self.syntax.type(inner['type'])} {{ x }}", []
        elif kind == "trait":
            yield from self.trait(inner, path)
            yield from self.impls(inner["implementations"], [])
        elif kind in ("struct", "enum"):
            yield from self.shape(item, path)
            yield from self.impls(inner["impls"], [inner["generics"]])

    def call(self, syntax: Syntax, function: Json, callee: str, outer: list[Json], caller: str = "") -> str:
        """A function with the same signature that passes its arguments on."""
        generics = syntax.generics(*outer, function["generics"])
        inputs = [f"a{at}: {syntax.type(kind)}" for at, (_, kind) in enumerate(function["sig"]["inputs"])]
        passed = ", ".join(f"a{at}" for at in range(len(inputs)))
        output = syntax.returns(function["sig"]["output"])
        # With no `self` to follow, an elided lifetime in the result must be named.
        if inputs and function["sig"]["inputs"][0][0] == "self" and inputs[0].startswith("a0: &") and not inputs[0].startswith("a0: &'"):
            generics = replace(generics, lifetimes=["'this", *generics.lifetimes])
            inputs[0] = inputs[0].replace("&", "&'this ", 1)
            output = with_lifetime(output, "'this")
        is_const, is_async = function["header"]["is_const"], function["header"]["is_async"]
        return (
            f"{'const ' * is_const}{'async ' * is_async}fn f{generics.declaration(*filter(None, [caller]))}({', '.join(inputs)}){output}"
            f"{generics.where()} {{ {callee}{syntax.generics(function['generics']).turbofish()}({passed}){'.await' * is_async} }}"
        )

    def shape(self, item: Json, path: str) -> Iterator[Use]:
        """Matches every public field and variant, with no `..` or `_` that a user could do without."""
        kind, inner = only(item["inner"])
        generics = self.syntax.generics(inner["generics"])
        name = path + generics.arguments()
        syntax = replace(self.syntax, self_type=name)
        head = f"fn f{generics.declaration()}(x: &{name}){generics.where()}"
        if kind == "struct":
            yield f"{head} {{ match x {{ {self.arm(syntax, item, path)} }} }}", self.fields(item)
            return
        variants = self.items(inner["variants"])
        is_open = "non_exhaustive" in item["attrs"] or inner["has_stripped_variants"]
        arms = [self.arm(syntax, variant, f"{path}::{variant['name']}") for variant in variants]
        if is_open:
            for arm, variant in zip(arms, variants):
                yield f"{head} {{ match x {{ {arm} _ => {{}} }} }}", [variant]
        else:
            yield f"{head} {{ match x {{ {' '.join(arms)} }} }}", []

    def fields(self, struct: Json) -> list[Json]:
        kind, content = only(struct["inner"]["struct"]["kind"])
        return self.items(content["fields"]) if kind == "plain" else []

    def arm(self, syntax: Syntax, item: Json, path: str) -> str:
        kind, content = only(only(item["inner"])[1]["kind"])
        ids = content if kind == "tuple" else content["fields"] if content else []
        fields = self.items(ids)
        is_open = "non_exhaustive" in item["attrs"] or None in ids or (isinstance(content, dict) and content["has_stripped_fields"])
        pattern = ", ".join([f"{field['name']}: f{at}" for at, field in enumerate(fields)] + [".."] * is_open)
        checks = "".join(f" let _: *const {syntax.type(field['inner']['struct_field'])} = &raw const *f{at};" for at, field in enumerate(fields))
        return f"{path} {{ {pattern} }} => {{{checks} }}"

    def impls(self, ids: list[int | None], owner: list[Json]) -> Iterator[Use]:
        alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
        firsts: dict[tuple[str, ...], tuple[Generics, Json]] = {}
        for item in self.items(ids):
            block = item["inner"]["impl"]
            if block["blanket_impl"] or block["is_negative"]:
                continue
            with suppress(Unnameable):
                name = self.syntax.type(block["for"])
                syntax = replace(self.syntax, self_type=name)
                members = self.items(block["items"])
                if not block["trait"]:
                    yield from self.members(syntax, item, members)
                elif block["trait"]["path"].split("::")[-1] not in UNSTABLE_TRAITS:
                    types = [f"{each['name']} = {syntax.type(each['inner']['assoc_type']['type'])}" for each in members if "assoc_type" in each["inner"]]
                    trait, generics = syntax.path(block["trait"], types), syntax.generics(block["generics"])
                    if block["is_synthetic"]:
                        # Rustdoc leaves the type's own bounds out of an auto trait's.
                        generics = replace(generics, predicates=syntax.generics(block["generics"], *owner).predicates)
                    key = (name, generics.declaration(), generics.where(), str(trait.startswith("serde")), *features_of(item))
                    alike[key].append(trait)
                    firsts.setdefault(key, (generics, item))
        for key, traits in alike.items():
            (generics, item), bound = firsts[key], f"{key[0]}: {' + '.join(sorted(traits))}"
            if with_lifetime(bound, "'any") != bound:
                generics = replace(generics, lifetimes=["'any", *generics.lifetimes])
                bound = with_lifetime(bound, "'any")
            head = f"{generics.declaration()}(x: std::marker::PhantomData<{bound.split(': ')[0]}>)"
            # With no parameters, the compiler checks the bound where it stands.
            needs = f"fn f() where {bound} {{}}"
            if generics.declaration():
                needs = f"fn f{head}{generics.where(bound)} {{}} fn g{head}{generics.where()} {{ f{generics.turbofish()}(x) }}"
            yield needs, [item]

    def members(self, syntax: Syntax, block: Json, members: list[Json]) -> Iterator[Use]:
        outer = block["inner"]["impl"]["generics"]
        if "'_" in syntax.self_type:
            syntax = replace(syntax, self_type=with_lifetime(syntax.self_type, "'own"))
            outer = outer | {"params": [{"name": "'own", "kind": {"lifetime": {"outlives": []}}}, *outer["params"]]}
        for member in members:
            kind, inner = only(member["inner"])
            callee = f"<{syntax.self_type}>::{member['name']}"
            with suppress(Unnameable):
                if kind == "function":
                    yield self.call(syntax, inner, callee, [outer]), [block, member]
                else:
                    generics = syntax.generics(outer)
                    kind = with_lifetime(syntax.type(inner["type"]), "'static")
                    yield f"const fn f{generics.declaration()}() -> {kind}{generics.where()} {{ {callee} }}", [block, member]

    def trait(self, trait: Json, path: str) -> Iterator[Use]:
        """Calls each method, and implements the trait with its required items and with all of them."""
        generics, members = self.syntax.generics(trait["generics"]), self.items(trait["items"])
        name = path + generics.arguments()
        for member in members:
            if function := member["inner"].get("function"):
                syntax = replace(self.syntax, self_type="This")
                yield self.call(syntax, function, f"<This as {name}>::{member['name']}", [trait["generics"]], f"This: {name}"), [member]
        if trait["is_dyn_compatible"] and not any("assoc_type" in member["inner"] for member in members):
            yield f"fn f{generics.declaration()}(_: &dyn {name}){generics.where()} {{}}", []
        # An extension trait comes with its supertrait, and users cannot implement it.
        if trait["bounds"] and any("generic" in each["inner"]["impl"]["for"] for each in self.items(trait["implementations"])):
            return
        required = [each for each in members if not any(map(only(each["inner"])[1].get, ["has_body", "value"]))]
        inherited = [f"Self: {self.syntax.bounds(trait['bounds'])}"] if trait["bounds"] else []
        for chosen in (required, members):
            with suppress(Unnameable):
                body = " ".join(map(self.definition, chosen))
                yield f"struct Own<Any>(Any); impl{generics.declaration('Any')} {name} for Own<Any>{generics.where(*inherited)} {{ {body} }}", []

    def definition(self, member: Json) -> str:
        kind, inner = only(member["inner"])
        if kind == "assoc_const":
            return f"const {member['name']}: {self.syntax.type(inner['type'])} = panic!();"
        if kind != "function":
            raise ValueError(f"a trait's {kind} cannot be listed yet: {member['name']}")
        generics = self.syntax.generics(inner["generics"])
        inputs = ", ".join(f"{'self' if name == 'self' else '_'}: {self.syntax.type(kind)}" for name, kind in inner["sig"]["inputs"])
        return f"fn {member['name']}{generics.declaration()}({inputs}){self.syntax.returns(inner['sig']['output'])}{generics.where()} {{ loop {{}} }}"
