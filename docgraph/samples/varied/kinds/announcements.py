"""A listed company's notice, in Chinese, that it has won a bid or signed a contract.

`party_a` buys and `party_b` supplies. If a subsidiary won, the listed company is neither.
"""

import re
from dataclasses import replace
from decimal import Decimal

from docgraph.samples.sheet import BODY, BOLD, RIGHT, Style
from docgraph.samples.varied.blocks import Block, Leaf, stack
from docgraph.samples.varied.parts.slips import entries
from docgraph.samples.varied.parts.stationery import Paper
from docgraph.samples.varied.parts.tables import Look, set_table
from docgraph.samples.varied.writer import Writer

_POWERS = {"元": 0, "万元": 4, "亿元": 8}
_SECTIONS = "一二三四五六"


def announcement(w: Writer) -> list[Leaf]:
    return _Announcement(w).leaves()


def in_capitals(value: int) -> str:
    """A whole number under a million millions, as a Chinese cheque has it."""
    text = ""
    for place, digit in enumerate(reversed(str(value))):
        figure = "零壹贰叁肆伍陆柒捌玖"[int(digit)]
        unit = ("", "拾", "佰", "仟")[place % 4] * (digit != "0")
        myriad = {4: "万", 8: "亿"}.get(place, "") * bool(value // 10**place % 10_000)
        text = figure + unit + myriad + text
    return re.sub("零+", "零", re.sub("零+(?=[万亿]|$)", "", text))


class _Announcement:
    def __init__(self, w: Writer) -> None:
        self.w, self.paper = w, Paper(w)
        self.paper.pen = replace(self.paper.pen, size=w.rng.uniform(10.5, 13), capitals=False)
        pattern = w.pick("yyyy年M月d日", "yyyy年M月d日", "yyyy年MM月dd日")
        w.notation = replace(w.notation, date_pattern=pattern, drops_cents=w.chance(0.5))
        self.signed, self._subsidiary = w.chance(0.42), w.chance(0.33)
        short = w.say("short_name")
        listed = w.say("listed_name", name=short)
        w.know("listed", listed, "party_b")
        w.know("party_b", w.say("subsidiary_name", name=short) if self._subsidiary else listed)
        w.know("short", short + w.fill("<股份;科技;建设;环境;电气;集团>"))
        w.unmark("short", *["listed"] * self._subsidiary)
        w.know("issue_date", w.day)
        self._invent_deal()

    def leaves(self) -> list[Leaf]:
        w, paper = self.w, self.paper
        kind = "signing" if self.signed else "award"
        title = w.show("listed") + w.pick("\n", "\n", "") + w.say(f"{kind}_title")
        blocks = [
            paper.text(w.say("stock_line") * w.chance(0.9)),
            paper.text(title, Style(1.3, True, "centre")),
            paper.text(w.say("assurance") * w.chance(0.7)),
        ]
        opening = self._sentence(f"{kind}_opening") + self._sentence("sum_sentence", 0.75)
        sections = w.some({self._facts: 0.8, self._counterpart: 0.6, self._effect: 0.7})
        headed = [each() for each in sections] + [self._risks()] * w.chance(0.45)
        if w.chance(0.4):
            headed.insert(0, (w.say("opening_heading"), self._paragraph(opening)))
        else:
            blocks.append(self._paragraph(opening))
        for number, (heading, body) in zip(_SECTIONS, w.jumbled(headed, 0.5), strict=False):
            blocks += [paper.text(f"{number}、{heading}", BOLD), body]
        ending = w.fill("{listed}<;¶>董事会¶{issue_date}")
        blocks += [self._paragraph("特此公告。"), paper.text(ending, RIGHT)]
        return paper.pages(blocks)

    def _invent_deal(self) -> None:
        w = self.w
        if w.chance(0.9):
            w.know("party_a", w.say("owner_name"))
        project = w.say("works_name")
        if w.chance(0.45 if self.signed else 0.97):
            w.know("project_name", project)
        if self.signed and w.chance(0.85):
            w.know("contract_name", w.say("deal_name", works=project))
        if w.chance(0.5):
            w.know("term", w.say("works_term"))
        self._unit = w.weighted({"元": 3, "万元": 5, "亿元": 2})
        self._sum = self._some_sum() if w.chance(0.9) else None
        self._members = [w.company() for _ in range(w.pick(1, 1, 2, 3) * w.chance(0.22))]

    def _some_sum(self) -> Decimal:
        w, power = self.w, _POWERS[self._unit]
        yuan = w.price(2e7, 1e9) if power == 8 else w.price(1e6, 3e8)
        return round(yuan.scaleb(-power), w.pick(0, 2, 2) if power < 8 else 2)

    def _amount(self, number: Decimal | None = None, with_unit: bool = True) -> str:
        """The contract's amount, or else this `number`, which is no value."""
        w, unit = self.w, self._unit * with_unit
        if number is not None or self._sum is None:
            return w.notation.number(number or self._some_sum()) + unit
        text, value = w.notation.number(self._sum), f"{self._sum.scaleb(_POWERS[self._unit]):f}"
        # A multiplier belongs to the value, but a bare currency does not.
        inside, after = ("", unit) if unit == "元" else (unit, "")
        return w.mark("contract_amount", text + inside, value) + after

    def _slots(self) -> dict[str, str]:
        """Each use has marks of its own. A sentence prints each slot once at most."""
        w = self.w
        slots = {"other_sum": self._amount(self._some_sum())}
        slots["we"] = w.say("subsidiary_intro" if self._subsidiary else "listed_intro")
        slots["winner"] = w.say("subsidiary_again" if self._subsidiary else "listed_again")
        if self._members:
            names = [w.mark("consortium_members", name) for name in self._members]
            members = "、".join(name + w.say("alias") for name in names)
            slots["winner"] = w.say("consortium", leader=slots["winner"], members=members)
        if self._sum is not None:
            slots["contract_amount"] = w.say("sum_form", figure=self._amount())
            yuan = self._sum.scaleb(_POWERS[self._unit])
            if yuan == int(yuan) and w.chance(0.1):
                spelt = w.mark("contract_amount", in_capitals(int(yuan)) + "元整", f"{yuan:f}")
                slots["contract_amount"] += f"（大写：{spelt}）"
        return slots

    def _sentence(self, key: str, share: float = 1.0) -> str:
        return self.w.say(key, **self._slots()) if self.w.chance(share) else ""

    def _paragraph(self, text: str) -> Block:
        return self.paper.text("    " + text if text else "", BODY)

    def _numbered(self, lines: list[str]) -> Block:
        w = self.w
        form, stop = w.rng.choice(w.words["item_number"]), w.pick("", "", "。", "；")
        return stack(
            self._paragraph(w.fill(form, n=str(number)) + line + stop)
            for number, line in enumerate(filter(None, lines), 1)
        )

    def _facts(self) -> tuple[str, Block]:
        w = self.w
        keys = {"project_fact": 0.85, "contract_fact": 0.5, "owner_fact": 0.7, "winner_fact": 0.35}
        keys |= {"sum_fact": 0.85, "term_fact": 0.8}
        facts = [self._sentence(key, share) for key, share in keys.items()]
        for caption, value in entries(w, "other_fact", w.pick(0, 1, 2, 3)):
            facts.insert(w.rng.randint(1, len(facts)), f"{caption}：{value}")
        tabled = w.knows("project_name") and self._sum is not None and w.chance(0.2)
        body = self._table() if tabled else self._numbered(w.jumbled(facts, 0.8))
        return w.say("facts_heading"), body

    def _table(self) -> Block:
        """One row, whose amount may have its unit in the heading."""
        w, paper = self.w, self.paper
        in_heading = w.chance(0.75)
        row = {"position": "1", "description": w.show("project_name"), "note": w.say("works_term")}
        row |= {"amount": self._amount(with_unit=not in_heading)}
        heading = {"position": "序号", "description": w.say("project_name"), "note": "工期"}
        heading["amount"] = w.say("contract_amount") + f"（{self._unit}）" * in_heading
        if w.knows("party_a") and w.chance(0.6):
            row["name"], heading["name"] = w.show("party_a"), w.say("owner_role")
        if w.knows("term"):
            row["note"] = w.show("term")
        shape = "¦".join(f"{{{name}}}" for name in w.jumbled(list(row), 0.8))
        look = Look(1.5, 0.4, "centre", level=w.pick(0, 0.5), ruled=True, least_for_text=0.4)
        return stack(set_table(w, paper.pen, shape, heading, [row], paper.width, look))

    def _counterpart(self) -> tuple[str, Block]:
        w = self.w
        facts = [
            f"{caption}：{value}" for caption, value in entries(w, "firm_fact", w.pick(2, 3, 4))
        ]
        listed = self._numbered([self._sentence("counterpart_fact"), *facts])
        unrelated = self._paragraph(self._sentence("unrelated", 0.6))
        return w.say("counterpart_heading"), stack([listed, unrelated])

    def _effect(self) -> tuple[str, Block]:
        return self.w.say("effect_heading"), self._paragraph(self._sentence("effect"))

    def _risks(self) -> tuple[str, Block]:
        return "风险提示", self._paragraph(self._sentence("risk"))
