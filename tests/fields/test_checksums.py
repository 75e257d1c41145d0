import random

import pytest

from docgraph.fields.rules.checksums import Checksum


@pytest.mark.parametrize("kind", ["iban", "vat"])
def test_a_code_with_stray_marks_is_judged_without_a_crash(kind):
    chance, checksum = random.Random(0), Checksum(kind=kind)
    assert not checksum.is_whole("DE12/345/67890")
    for _ in range(300):
        code = chance.choice(["DE", "FR", "NL", "12"])
        code += "".join(chance.choices("0123456789" * 2 + "AB./-", k=chance.randint(7, 24)))
        assert checksum.passes(code) in (True, False) and checksum.is_whole(code) in (True, False)
