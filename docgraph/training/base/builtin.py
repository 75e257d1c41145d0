"""`builtin:invoices`: some of the base model's fields, with their rules and a confidence."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from torch import Tensor

from docgraph.fields.rules.checksums import Checksum
from docgraph.fields.rules.notation import parse_rule
from docgraph.fields.schema import Field, Group, Schema
from docgraph.inference.row_shapes import shape_of
from docgraph.nn.base_model import save_heads, untrained_base
from docgraph.nn.models import TorchExtractor
from docgraph.nn.stored import save_model
from docgraph.nn.tagger import TaggerSettings
from docgraph.nn.transfer import take_weights
from docgraph.samples.varied.generate import generate
from docgraph.samples.varied.schema import (
    CELLS,
    FIELDS,
    INVOICE_CELLS,
    INVOICE_FIELDS,
    LINES,
    SCHEMA,
)
from docgraph.training.column_matching import by_name

_CODES = "seller_tax_id", "iban"
_STRICT_RULES = "net_amount + tax_amount = total_amount", "iban(iban)", "vat(seller_tax_id)"
# Discounts, tips and postage stand outside the rows too often for these to ask for review.
_OTHER_RULES = (
    "lines.quantity * lines.unit_price = lines.amount",
    "sum(lines.amount) = total_amount or net_amount",
)
_SHAPES_FROM = range(200)


def base_of(members: Sequence[dict[str, Tensor]]) -> TorchExtractor:
    """With its weights rounded as they will be stored."""
    base = untrained_base(TaggerSettings(members=len(members)), SCHEMA)
    for member, weights in zip(base.network.members, members, strict=True):
        member.load_state_dict({name: each.half() for name, each in weights.items()})
    return base


def invoices_of(base: TorchExtractor) -> TorchExtractor:
    settings = replace(base.network.settings, break_cost=0.0)
    model = untrained_base(settings, _schema())
    take_weights(model.network, base.network, by_name(model.schema, base.schema))
    model.network.eval()
    return model


def write_builtin(base: TorchExtractor, invoices: TorchExtractor, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if (folder / "invoices").exists():
        shutil.rmtree(folder / "invoices")
    save_model(invoices, folder / "invoices", halved=True)
    save_heads(base, folder)


def _schema() -> Schema:
    tables = (generate(seed).rows[LINES] for seed in _SHAPES_FROM)
    shapes = Counter(shape_of(map(row.get, INVOICE_CELLS)) for rows in tables for row in rows)
    lines = Group(
        name=LINES,
        cells=tuple(_of_any_country(CELLS[name]) for name in INVOICE_CELLS),
        shapes=dict(shapes),
    )
    fields = tuple(_of_any_country(FIELDS[name]) for name in INVOICE_FIELDS)
    schema = Schema(fields=fields, groups=(lines,))
    rules = [
        parse_rule(text, schema).but(strict=text in _STRICT_RULES)
        for text in (*_STRICT_RULES, *_OTHER_RULES)
    ]
    # Many tax ids are national ones, with no check digit that we could know.
    any_id = Checksum(kind="vat", mixed=True)
    rules = [
        rule.but(checksum=any_id)
        if rule.fields == ["seller_tax_id"]
        else rule.but(tolerance="0.02")
        for rule in rules
    ]
    return schema.model_copy(update={"rules": tuple(rules)})


def _of_any_country(field: Field) -> Field:
    conventions = ("no separators",) if field.name in _CODES else ()
    return field.model_copy(update={"habit_from": "none", "conventions": conventions})
