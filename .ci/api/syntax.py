"""Turns the types, bounds and generics of rustdoc's JSON back into Rust."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

Json = Any


def only(value: Json) -> tuple[str, Json]:
    """The name and the content of an enum's variant."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def angled(parts: Iterable[str]) -> str:
    text = ", ".join(parts)
    return f"<{text}>" if text else ""


class Unnameable(Exception):
    """An item that no outside program can name, and so cannot depend on."""


@dataclass(frozen=True)
class Syntax:
    """`path_of` gives the public path of an item's id, and `self_type` stands in for `Self`."""

    path_of: Callable[[int], str]
    self_type: str = "Self"

    def type(self, value: Json) -> str:
        match only(value):
            case "resolved_path", path:
                return self.path(path)
            case "generic", "Self":
                return self.self_type
            case "generic" | "primitive", name:
                return "!" if name == "never" else str(name)
            case "tuple", types:
                return "(" + "".join(f"{self.type(each)}," for each in types) + ")"
            case "slice", element:
                return f"[{self.type(element)}]"
            case "array", array:
                return f"[{self.type(array['type'])}; {array['len']}]"
            case "borrowed_ref", reference:
                target = self.type(reference["type"])
                if only(reference["type"])[0] in ("dyn_trait", "impl_trait"):
                    target = f"({target})"
                lifetime = f"{reference['lifetime']} " if reference["lifetime"] else ""
                return f"&{lifetime}{'mut ' * reference['is_mutable']}{target}"
            case "impl_trait", bounds:
                return f"impl {self.bounds(bounds)}"
            case "dyn_trait", dynamic:
                traits = [self.binder(each) + self.path(each["trait"]) for each in dynamic["traits"]]
                return "dyn " + " + ".join(filter(None, [*traits, dynamic["lifetime"]]))
            case "function_pointer", pointer:
                inputs = [kind for _, kind in pointer["sig"]["inputs"]]
                return self.binder(pointer) + "fn" + self.call(inputs, pointer["sig"]["output"])
            case "qualified_path", path:
                owner = self.type(path["self_type"])
                if path["trait"] and (path["trait"]["path"] or "generic" not in path["self_type"] or owner != path["self_type"]["generic"]):
                    owner = f"<{owner} as {self.path(path['trait'])}>"
                return f"{owner}::{path['name']}{self.arguments(path['args'])}"
        raise ValueError(f"unknown type {value}")

    def path(self, path: Json, extra: Iterable[str] = ()) -> str:
        return self.path_of(path["id"]) + self.arguments(path["args"], extra)

    def arguments(self, value: Json, extra: Iterable[str] = ()) -> str:
        if value is None:
            return angled(extra)
        kind, content = only(value)
        if kind == "parenthesized":
            return self.call(content["inputs"], content["output"])
        return angled([*map(self.argument, content["args"]), *map(self.constraint, content["constraints"]), *extra])

    def argument(self, value: Json) -> str:
        kind, content = only(value)
        return self.type(content) if kind == "type" else str(content["expr"] if kind == "const" else content)

    def constraint(self, value: Json) -> str:
        kind, content = only(value["binding"])
        if kind == "equality":
            return f"{value['name']} = {self.type(content['type'])}"
        return f"{value['name']}: {self.bounds(content)}"

    def call(self, inputs: list[Json], output: Json) -> str:
        return f"({', '.join(map(self.type, inputs))}){self.returns(output)}"

    def returns(self, output: Json) -> str:
        return f" -> {self.type(output)}" if output else ""

    def binder(self, value: Json) -> str:
        names = angled(each["name"] for each in value["generic_params"])
        return names and f"for{names} "

    def bounds(self, bounds: list[Json]) -> str:
        return " + ".join(map(self.bound, bounds))

    def bound(self, value: Json) -> str:
        kind, content = only(value)
        if kind == "trait_bound":
            return ("?" if content["modifier"] == "maybe" else "") + self.binder(content) + self.path(content["trait"])
        if kind == "use":
            return f"use<{', '.join(only(each)[1] for each in content)}>"
        return str(content)

    def generics(self, *lists: Json) -> "Generics":
        """The parameters and predicates of an item together with those of its `impl`."""
        lifetimes, declared, names, predicates = [], [], [], []
        for generics in lists:
            for parameter in generics["params"]:
                name, (kind, content) = parameter["name"], only(parameter["kind"])
                if kind == "lifetime":
                    lifetimes.append(name)
                    predicates += [f"{name}: {other}" for other in content["outlives"]]
                elif not content.get("is_synthetic"):
                    names.append(name)
                    declared.append(f"const {name}: {self.type(content['type'])}" if kind == "const" else name)
                    predicates += [f"{name}: {self.bound(bound)}" for bound in content.get("bounds", [])]
            for kind, content in map(only, generics["where_predicates"]):
                if kind == "bound_predicate":
                    predicates.append(f"{self.binder(content)}{self.type(content['type'])}: {self.bounds(content['bounds'])}")
                elif kind == "lifetime_predicate":
                    predicates += [f"{content['lifetime']}: {other}" for other in content["outlives"]]
        return Generics(lifetimes, declared, names, list(dict.fromkeys(predicates)))


@dataclass(frozen=True)
class Generics:
    lifetimes: list[str]
    declared: list[str]
    names: list[str]
    predicates: list[str]

    def declaration(self, *more: str) -> str:
        return angled([*self.lifetimes, *more, *self.declared])

    def arguments(self) -> str:
        return angled([*self.lifetimes, *self.names])

    def turbofish(self) -> str:
        return f"::{angled(self.names)}" if self.names else ""

    def where(self, *more: str) -> str:
        predicates = ", ".join([*self.predicates, *more])
        return predicates and f" where {predicates}"
