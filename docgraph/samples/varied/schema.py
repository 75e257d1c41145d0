"""Every field and cell that a generated document can have."""

from docgraph.fields.schema import Field, FieldType, Group, Schema

LINES = "lines"
INVOICE_FIELDS = (
    *("seller", "invoice_number", "issue_date", "due_date"),
    *("net_amount", "tax_amount", "total_amount", "seller_tax_id", "iban"),
)
INVOICE_CELLS = ("description", "quantity", "unit_price", "amount")

_FIELDS: dict[FieldType, str] = {
    "text": """seller invoice_number seller_tax_id iban seller_address registration_number phone
        email website bic contact buyer buyer_address buyer_tax_id customer_number order_number
        account_number time party_a party_b consortium_members contract_name contract_number
        project_name jurisdiction applicant""",
    "date": """issue_date due_date delivery_date period_start period_end effective_date
        birth_date""",
    "amount": """net_amount tax_amount total_amount discount_amount cash_amount change_amount
        opening_balance closing_balance contract_amount""",
    "duration": "term",
}
_CELLS: dict[FieldType, str] = {
    "text": "description article_code unit",
    "amount": "quantity unit_price amount tax_rate balance",
    "date": "date end_date",
}
_REPEATING = {"iban", "bic", "consortium_members"}


def _typed(names: dict[FieldType, str]) -> dict[str, Field]:
    return {
        name: Field(name=name, type=kind, repeats=name in _REPEATING)
        for kind, listed in names.items()
        for name in listed.split()
    }


FIELDS, CELLS = _typed(_FIELDS), _typed(_CELLS)
SCHEMA = Schema(
    fields=tuple(FIELDS.values()), groups=(Group(name=LINES, cells=tuple(CELLS.values())),)
)
