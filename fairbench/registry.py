"""Finding plugins. One that fails to load is recorded as broken and stops nothing else."""

import re
from dataclasses import dataclass, field, replace
from importlib.metadata import entry_points
from traceback import extract_tb
from typing import Any, Literal, NamedTuple, TypeVar

import pluggy

from fairbench.errors import InputError, describe, unknown
from fairbench.local import LocalFile
from fairbench.plugin import BackboneSpec, DatasetSpec, MethodSpec, MetricSpec, hooks
from fairbench.plugin.specs import Spec

Kind = Literal["method", "backbone", "dataset", "metric"]
KINDS: dict[type[Spec], Kind] = {
    MethodSpec: "method",
    BackboneSpec: "backbone",
    DatasetSpec: "dataset",
    MetricSpec: "metric",
}
SomeSpec = TypeVar("SomeSpec", bound=Spec)
OWN_PACKAGE = "fairbench-suite"


class Entry(NamedTuple):
    kind: Kind
    spec: Spec
    package: str


class Broken(NamedTuple):
    package: str
    cause: str
    clash: str = ""
    """The name that it tried to take, if that is the cause."""


@dataclass
class Registry:
    entries: dict[tuple[Kind, str], Entry] = field(default_factory=dict)
    broken: list[Broken] = field(default_factory=list)
    files: list[LocalFile] = field(default_factory=list)

    @classmethod
    def installed(cls) -> "Registry":
        registry = cls()
        found = [
            (each.dist.name if each.dist else "", each) for each in entry_points(group="fairbench")
        ]
        # Built-ins go first, so that no other package can take over one of their names.
        for package, point in sorted(found, key=lambda pair: (pair[0] != OWN_PACKAGE, pair[0])):
            try:
                registry.add(point.load(), package)
            except (Exception, SystemExit) as error:
                registry.broken.append(Broken(package, describe(error)))
        return registry

    def add_file(self, file: LocalFile, name: str) -> None:
        """Its source is part of its plugins' versions, so an edit retrains their runs."""
        try:
            self.add(file.load(), name, f"+{file.digest}")
            self.files.append(file)
        except (Exception, SystemExit) as error:
            lines = [
                at.lineno for at in extract_tb(error.__traceback__) if at.filename == file.path
            ]
            self.broken.append(
                Broken(name, describe(error) + (f", line {lines[-1]}" if lines else ""))
            )

    def add(self, plugin: Any, package: str, version_suffix: str = "") -> None:
        """Register everything that a module or object offers through the hooks."""
        manager = pluggy.PluginManager("fairbench")
        manager.add_hookspecs(hooks)
        manager.register(plugin)
        manager.check_pending()
        for spec_type, kind in KINDS.items():
            for specs in getattr(manager.hook, f"fairbench_{kind}s")():
                for spec in specs:
                    if not isinstance(spec, spec_type):
                        raise TypeError(f"fairbench_{kind}s must give {spec_type.__name__}s")
                    own = replace(spec, version=f"{spec.version}{version_suffix}", package=package)
                    entry = Entry(kind, own, package)
                    holder = self.entries.setdefault((kind, spec.name), entry)
                    if holder is not entry:
                        cause = f"the {kind} name '{spec.name}' belongs to {holder.package}"
                        self.broken.append(Broken(package, cause, spec.name))

    def of_kind(self, kind: Kind) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.kind == kind]

    def find(self, kind: Kind, name: str) -> Entry | None:
        entry = self.entries.get((kind, name))
        if entry is None and (numbered := re.fullmatch(r"(.+_at_)[1-9][0-9]{0,5}", name)):
            for other in self.of_kind(kind):
                if kind == "metric" and other.spec.name.rstrip("0123456789") == numbered[1]:
                    entry = other._replace(spec=replace(other.spec, name=name))
        return entry

    def get(self, spec_type: type[SomeSpec], name: str) -> SomeSpec:
        kind = KINDS[spec_type]
        entry = self.find(kind, name)
        if entry is None or not isinstance(entry.spec, spec_type):
            message = unknown(kind, name, (each.spec.name for each in self.of_kind(kind)))
            raise InputError(message + self.broken_packages())
        return entry.spec

    def broken_packages(self) -> str:
        return "".join(
            f" The plugin {each.package} is broken ({each.cause})." for each in self.broken
        )
