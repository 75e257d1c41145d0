import random

import numpy as np

from docgraph.features.sums import arithmetic_roles


def test_net_tax_and_total_are_known_wherever_they_stand():
    chance = random.Random(0)
    for _ in range(100):
        net, rate = chance.randint(1000, 900_000), chance.choice([5.5, 7, 19, 25])
        tax = round(net * rate / 100)
        cents = [net, tax, net + tax, *(chance.randint(1, 10**7) for _ in range(3))]
        order = chance.sample(range(6), 6)
        roles = arithmetic_roles(np.array(cents, float)[order], f"VAT {rate}%")[np.argsort(order)]
        assert roles[:3, :3].diagonal().all() and roles[:3, 3:6].diagonal().all()
        assert roles[1, 6] and roles[2, 7] and not roles[3:, :6].any()


def test_too_few_sums_have_no_roles():
    assert not arithmetic_roles(np.array([500.0, 500.0, 0.0]), "").any()
    assert arithmetic_roles(np.zeros(0), "19%").shape[0] == 0
