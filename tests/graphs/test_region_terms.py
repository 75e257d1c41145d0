import random

import numpy as np

from docgraph.features.terms import hashed
from docgraph.features.tfidf import Tfidf, TfidfSettings


def test_regions_share_out_the_terms_of_the_whole_text():
    chance = random.Random(0)
    words = ["To:", "dear", "Sir,", "total", "9.00", "\n", "amount"]
    for _ in range(30):
        texts = [" ".join(chance.choices(words, k=chance.randint(0, 20))) for _ in range(4)]
        tfidf = Tfidf.train(TfidfSettings(), ["\n".join(texts)] * 2)
        columns, weights, places = tfidf.vector(texts)
        whole = tfidf.vector(["\n".join(texts)])
        assert np.array_equal(columns, whole[0]) and np.allclose(weights, whole[1])
        first = dict(zip(tfidf.features[columns].tolist(), places.tolist(), strict=True))
        holders = [place for place, text in enumerate(texts) if "dear" in text]
        assert first.get(hashed("words dear")) == min(holders, default=None)
