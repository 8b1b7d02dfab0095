"""Features in a model's JSON. A derived one is stored once, and others refer to it by its place."""

from collections.abc import Sequence
from dataclasses import replace
from graphlib import TopologicalSorter

import pandas as pd

from treegui.model.derived.calendar import CalendarPart
from treegui.model.derived.component import Component
from treegui.model.derived.derivation import Derivation
from treegui.model.derived.formula import Formula
from treegui.model.derived.presence import Presence
from treegui.model.derived.search import Search
from treegui.model.features import Feature, lineage
from treegui.model.profile import Bounds, Profile
from treegui.model.scope import MeetsFilter
from treegui.model.stored.values import Json, column_fields, fields_of, filled, finite, labels, require, seconds
from treegui.table.kinds import date_text
from treegui.table.zones import UTC

# Every way of deriving a feature, by its name in a stored model.
DERIVATIONS: dict[str, type[Derivation]] = {
    way.method: way for way in (Component, Formula, CalendarPart, Presence, MeetsFilter)
}


class FeatureWriter:
    """`columns` are those that trees may split on. `intermediates` are the other derived inputs, also of `others`."""

    def __init__(self, columns: Sequence[Feature], others: Sequence[Feature]) -> None:
        split_on = {feature.reading for feature in columns}
        inputs = lineage(operand for feature in (*columns, *others) for operand in feature.inputs)
        intermediates = [operand for operand in inputs if operand.derivation and operand.reading not in split_on]
        self._places = {feature.reading: place for place, feature in enumerate([*columns, *intermediates])}
        self.columns = list(map(self.document, columns))
        self.intermediates = list(map(self.document, intermediates))

    def document(self, feature: Feature) -> Json:
        document = filled(
            name=feature.name,
            label=feature.label,
            kind=feature.kind,
            notation=feature.notation,
            unit=feature.unit,
            profile=feature.profile and _profile_document(feature.profile, feature.kind),
            categories=list(feature.levels),
            ordered=feature.ordered,
            spellings=dict(feature.spellings) or None,
            from_table=feature.from_table,
            partial=feature.is_partial,
        )
        if feature.search:
            document["search"] = feature.search.to_document()
        if derivation := feature.derivation:
            inputs = [
                self._places[operand.reading] if operand.derivation else self.document(operand)
                for operand in feature.inputs
            ]
            return document | {"derived": {"method": derivation.method, "inputs": inputs, **derivation.to_document()}}
        if feature.codes is not None and feature.kind == "date":
            document["zone"] = feature.zone
        return document | codes_document(feature.codes)


def codes_document(codes: Sequence[float] | None) -> Json:
    """An empty list is stored too, since it tells a column from one of a model that was saved before any had codes."""
    return {} if codes is None else {"codes": list(codes)}


def _profile_document(profile: Profile, kind: str) -> Json:
    bounds = [date_text(end) if kind == "date" else end for end in profile.bounds or ()]
    return filled(**fields_of(profile) | {"bounds": bounds})


class FeatureReader:
    """Before version 3, every input was written out in full within each feature that is made from it."""

    def __init__(self, model: Json) -> None:
        documents = [*model["columns"], *model.get("intermediates", ())]
        needs = {
            place: [operand for operand in document.get("derived", {}).get("inputs", ()) if isinstance(operand, int)]
            for place, document in enumerate(documents)
        }
        require(all(operand in needs for inputs in needs.values() for operand in inputs), "a column's input is missing")
        self._by_place: dict[int, Feature] = {}
        for place in TopologicalSorter(needs).static_order():
            self._by_place[place] = self.feature(documents[place])
        self.columns = tuple(self._by_place[place] for place in range(len(model["columns"])))

    def feature(self, document: Json) -> Feature:
        if document["kind"] == "component":
            document = _upgraded_component(document)
        feature = _described(document)
        if "derived" not in document:
            zone = document.get("zone", UTC) if feature.kind == "date" else None
            require(zone is None or (isinstance(zone, str) and _is_zone(zone)), f"{zone!r} is no time zone")
            return replace(feature, zone=zone)
        derived = document["derived"]
        require(derived["method"] in DERIVATIONS, f"{derived['method']!r} is no way to derive a column")
        inputs = tuple(
            self._by_place[operand] if isinstance(operand, int) else self.feature(operand)
            for operand in derived["inputs"]
        )
        derivation = DERIVATIONS[derived["method"]].from_document(derived, inputs)
        return replace(feature, inputs=inputs, derivation=derivation, codes=())


def _described(document: Json) -> Feature:
    kind, levels = document["kind"], labels(document.get("categories", []))
    require(kind in ("number", "date", "category"), f"{kind!r} is no kind of column")
    search = Search.from_document(document["search"]) if "search" in document else None
    if document.get("matches_part"):
        search = Search.for_parts(map(str, levels))
    require(search is None or (kind == "category" and len(levels) <= 1), "a search is unsound")
    return Feature(
        **column_fields(document),
        kind=kind,
        levels=levels,
        ordered=bool(document.get("ordered")),
        profile=_profile(document["profile"], kind) if "profile" in document else None,
        from_table=str(document["from_table"]) if document.get("from_table") else None,
        is_partial=bool(document.get("partial")),
        search=search,
    )


def _is_zone(name: str) -> bool:
    try:
        pd.Timestamp(0, tz=name)
    except (ValueError, LookupError, OSError):
        return False
    return not name.startswith("dateutil/")  # pandas would read the file of that name.


def _upgraded_component(document: Json) -> Json:
    """In version 1 a component was a kind of column, and each of its terms named an input."""
    terms = document["terms"]
    inputs = [{"name": term["column"], "kind": "number", "notation": term.get("notation")} for term in terms]
    derived = {"method": "component", "inputs": inputs, "terms": terms}
    return {"name": document["name"], "kind": "number", "derived": derived}


def _profile(document: Json, kind: str) -> Profile:
    def bounds(key: str) -> Bounds | None:
        if key not in document:
            return None
        low, high = map(seconds if kind == "date" else finite, document[key])
        return low, high

    typical = bounds("typical")
    require(typical is None or min(typical) > 0, "a typical size is not above zero")
    return Profile(
        bounds=bounds("bounds"),
        typical=typical,
        sparse=bool(document.get("sparse")),
        zero_or_one=bool(document.get("zero_or_one")),
        commonest=tuple(dict.fromkeys(map(int, document.get("commonest", ())))),
    )
