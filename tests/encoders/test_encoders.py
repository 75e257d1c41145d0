import random

import pytest
import timm
import torch
from PIL import Image
from transformers import LayoutLMConfig, LayoutLMModel

from docgraph.document import Box
from docgraph.encoders.page_transformer import patch_shares
from docgraph.encoders.timm_crops import TimmCrops
from docgraph.encoders.transformer import Transformer, windows
from docgraph.errors import ConfigError


def test_windows_give_each_piece_one_state_with_context_around_it():
    chance = random.Random(0)
    for _ in range(200):
        length, size = chance.randint(0, 3000), chance.randint(16, 510)
        found = windows(length, size)
        assert [i for *_, a, b in found for i in range(a, b)] == list(range(length))
        for start, stop, keep_from, keep_until in found:
            assert stop - start <= size
            assert start < keep_from or start == 0
            assert keep_until < stop or stop == length


def test_a_transformer_reads_past_its_window():
    encoder = Transformer(window=32, layers=1)
    words = ["the", "unbelievably", "\u200b", "long", "contract"] * 30

    def states(last):
        with torch.no_grad():
            return encoder.encode(encoder.split([*words, last]), torch.zeros(len(words) + 1, 4))

    one, other = states("ends"), states("continues")
    assert one.shape == (len(words) + 2, encoder.width)
    assert one.isfinite().all()
    assert torch.equal(one[1], other[1])
    assert not torch.allclose(one[-1], other[-1])


def test_a_transformer_with_no_layers_gives_its_embeddings():
    encoder = Transformer(layers=0)
    one, other = (
        encoder.encode(encoder.split(["a", last]), torch.zeros(2, 4)) for last in ("dam", "road")
    )
    assert torch.equal(one[1], other[1])
    assert not torch.allclose(one[2], other[2])


def test_a_chinese_character_is_one_piece_without_its_word_mark():
    encoder = Transformer("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    pieces = encoder.split(["中", "标", "2018", "\u2581"])
    assert encoder.tokenizer.convert_ids_to_tokens(pieces.ids) == ["中", "标", "▁2018", "<unk>"]
    assert pieces.tokens.tolist() == [0, 1, 2, 3]


def test_cheaper_tuning_leaves_out_attention_dropout_and_the_vocabulary():
    def tuned(**settings):
        model = Transformer(frozen=False, layers=1, **settings).module
        return (
            model.config.attention_probs_dropout_prob > 0,
            model.get_input_embeddings().weight.requires_grad,
            model.encoder.layer[0].output.dense.weight.requires_grad,
        )

    assert tuned() == (True, True, True)
    assert tuned(attention_dropout=False) == (False, True, True)
    assert tuned(tune_vocabulary=False) == (True, False, True)


def test_windows_give_the_same_gradients_in_a_batch_as_recomputed_one_by_one(monkeypatch):
    encoder = Transformer(frozen=False, window=32, layers=1)
    words = ["a", "long", "contract"] * 30
    layer, passes = encoder.module.encoder.layer[0], []
    layer.register_forward_pre_hook(lambda _, inputs: passes.append(len(inputs[0])))

    def gradient():
        passes.clear()
        loss = encoder.encode(encoder.split(words), torch.zeros(len(words), 4))[:, 0].sum()
        return torch.autograd.grad(loss, layer.output.dense.weight)[0], passes.copy()

    held, together = gradient()
    monkeypatch.setattr("docgraph.encoders.transformer.HELD_STATES", 0)
    recomputed, apart = gradient()
    torch.testing.assert_close(recomputed, held, atol=1e-4, rtol=1e-4)
    assert (together, apart) == ([3, 1], [1] * 8)


def test_plain_attention_is_for_training_in_bf16_alone():
    encoder = Transformer(frozen=False, layers=1)

    def attention(training, bf16):
        with torch.set_grad_enabled(training), torch.autocast("cpu", enabled=bf16):
            encoder.encode(encoder.split(["word"]), torch.zeros(1, 4))
        return encoder.module.config._attn_implementation

    assert attention(training=True, bf16=True) == "eager"
    assert attention(training=False, bf16=True) == "sdpa"
    assert attention(training=True, bf16=False) == "sdpa"


def test_a_layout_model_gets_each_pieces_box_in_every_window(tmp_path):
    Transformer().tokenizer.save_pretrained(tmp_path)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    LayoutLMModel(LayoutLMConfig(num_hidden_layers=1, **sizes)).save_pretrained(tmp_path)
    encoder, given = Transformer(str(tmp_path), window=18), []
    encoder.module.register_forward_pre_hook(
        lambda _, __, inputs: given.extend(inputs["bbox"].tolist()), with_kwargs=True
    )
    boxes = torch.arange(40)[:, None].expand(40, 4) / 64
    with torch.no_grad():
        encoder.encode(encoder.split(["word"] * 40), boxes)
    assert given == [
        [[0] * 4, *([1000 * i // 64] * 4 for i in range(start, stop)), [1000] * 4]
        for start, stop, *_ in windows(40, 16)
    ]


def test_frozen_features_are_computed_once_and_anew_for_other_settings():
    page, calls = Image.effect_noise((200, 300), 60).convert("RGB"), []
    boxes = [Box(0.1, 0.1, 0.5, 0.2), Box(1, 1, 1, 1)]

    def features(encoder):
        def encode():
            calls.append(encoder)
            return encoder.encode(page, boxes, whole_page=True)

        return encoder.frozen_features("a page", encode)

    first = features(TimmCrops())
    assert first.shape == (3, TimmCrops().width)
    assert torch.equal(features(TimmCrops()), first)
    assert len(calls) == 1
    assert not torch.equal(features(TimmCrops(crop_width=64)), first)


@pytest.mark.parametrize("encoder", [TimmCrops(), Transformer(layers=1)], ids=["timm", "text"])
def test_a_model_folders_encoder_shares_the_originals_cached_features(encoder, tmp_path):
    copy = encoder.bundle(tmp_path / "encoder").located(tmp_path)
    assert copy != encoder
    assert copy.fingerprint == encoder.fingerprint


def test_a_network_cut_after_its_stage_gives_that_stages_features():
    encoder, pixels = TimmCrops(stage=1), torch.rand(1, 3, 32, 32)
    whole = timm.create_model(encoder.name, pretrained=True, features_only=True).eval()
    assert len(encoder.module.blocks) < len(whole.blocks)
    torch.testing.assert_close(encoder.module(pixels)[0], whole(pixels)[1], atol=1e-3, rtol=1e-3)


def test_a_box_takes_patches_by_how_much_of_it_they_hold():
    shares = patch_shares(torch.tensor([0.125, 1.0]), torch.tensor([0.5, 1.0]), 4)
    torch.testing.assert_close(shares, torch.tensor([[1 / 3, 2 / 3, 0, 0], [0, 0, 0, 1]]))


def test_an_unknown_model_is_named():
    with pytest.raises(ConfigError, match="no_such_net"):
        TimmCrops(name="no_such_net").fetch()
