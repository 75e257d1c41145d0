import pytest

from docgraph.configs import SHIPPED
from docgraph.errors import ConfigError
from docgraph.sweeps.plan import read_sweep


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "abcd":
        (tmp_path / f"{name}.yaml").touch()

    def read_text(text, encoding="utf-8", **options):
        (tmp_path / "sweep.yaml").write_text(text, encoding)
        return read_sweep(tmp_path / "sweep.yaml", **options)

    return read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_variants_are_settings_and_overlays(read, encoding):
    text = """
        base: [a.yaml, b.yaml]
        settings: {trainer.max_epochs: 5}
        seeds: [3, 4]
        variants:
          完整:
          off: {model.image_encoder: null, config: c.yaml, model.edges: complete}
          0.10: {model: {network: {crf: false}}}
    """
    sweep = read(text, encoding)
    assert sweep.base == ["--config=a.yaml", "--config=b.yaml", "--trainer.max_epochs=5"]
    assert (sweep.name, sweep.seeds, sweep.reference) == ("sweep", [3, 4], "完整")
    assert {variant.name: variant.arguments for variant in sweep.variants} == {
        "完整": [],
        "off": ["--config=c.yaml", "--model.image_encoder=null", "--model.edges=complete"],
        "0.10": ['--model={"network": {"crf": false}}'],
    }
    assert read(text, seeds=[7]).seeds == [7]


def test_a_grid_is_every_combination_for_every_variant(read):
    grid = "base: a.yaml\ngrid: {x: [1, 2], y: [true, null]}\n"
    names = ["x=1, y=true", "x=1, y=null", "x=2, y=true", "x=2, y=null"]
    assert [variant.name for variant in read(grid).variants] == names
    sweep = read(grid + "variants: {p: {z: 0}, q: {}}\nreference: q, x=2, y=true")
    assert len(sweep.variants) == 8 and sweep.reference == "q, x=2, y=true"
    assert sweep.variants[1].arguments == ["--z=0", "--x=1", "--y=null"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no sweep file"),
        ("task: extraction", "no sweep file"),
        ("base: [", "not valid YAML"),
        ("base: a", "nothing to compare"),
        ("base: a\nvariant: {a: {}}", "variant: Extra inputs"),
        ("base: a\nvariants: {a: {}, a: {x: 1}}", "a is twice"),
        ("base: a\nvariants: {a: 3}", "variants.a"),
        ("base: a\ngrid: {x: []}", "grid.x"),
        ("base: a\ngrid: {x: [1, 1]}", "twice"),
        ("base: a\ngrid: {x: [1]}\nseeds: [1, 1]", "twice"),
        ("base: a\ngrid: {x: [1]}\nseeds: [-1]", "seeds.0"),
        ("base: a\ngrid: {x: [1]}\nreference: full", "none of: x=1"),
        ("base: a\ngrid: {seed_everything: [1]}", "gives each run its seed_everything"),
        ("base: a\ngrid:\n" + "".join(f"  x{i}: [1, 2]\n" for i in range(40)), "over the limit"),
    ],
)
def test_a_wrong_sweep_file_is_explained(read, text, message):
    with pytest.raises(ConfigError, match=message):
        read(text)


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("ablations/*.yaml")), ids=lambda p: p.name)
def test_shipped_sweeps_name_configs_that_exist(path):
    sweep = read_sweep(path)
    assert len({tuple(variant.arguments) for variant in sweep.variants}) == len(sweep.variants) > 1
