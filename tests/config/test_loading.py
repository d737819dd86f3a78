import pytest

from assay.config.loading import dump_config, load_config, parse_pairs
from assay.errors import UsageError

ALIASES = "a0: &a0 [x, x]\n" + "".join(
    f"a{at}: &a{at} [*a{at - 1}, *a{at - 1}]\n" for at in range(1, 25)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"data: a.csv\ntarget: [y\n", "line 3 is not valid YAML"),
        (b"data: a.csv\n\ttarget: y\n", "line 2 is not valid YAML"),
        (b"data: a.csv\ntarget: x\ntarget: y\n", "line 3.*'target' is set twice"),
        (b"data: a.csv\nseed: !!int x\n", "not valid YAML"),
        (b"data: a.csv\ntaget: y\n", "Did you mean 'target'"),
        (b"", "key: value"),
        (b"\x00\xff\x01", "not a text file"),
        pytest.param(b"tags: " + b"[" * 5000, "32 levels", id="deep"),
        pytest.param(ALIASES.encode(), "200,000 values", id="aliases"),
        pytest.param(b"tags: &a [*a]", "200,000 values", id="endless"),
        pytest.param(b"#" * (2**20 + 1), "1,048,576 bytes", id="long"),
    ],
)
def test_broken_configs(tmp_path, text, message):
    (tmp_path / "c.yaml").write_bytes(text)
    with pytest.raises(UsageError, match=message):
        load_config(tmp_path / "c.yaml", {})


def test_a_file_name_may_start_with_a_tilde(tmp_path):
    (tmp_path / "c.yaml").write_text("data: ~$sales.xlsx")
    assert load_config(tmp_path / "c.yaml", {}).data == tmp_path / "~$sales.xlsx"


def test_labels_and_names_stay_as_typed_and_survive_a_rerun(tmp_path):
    path = tmp_path / "c.yaml"
    path.write_text(
        "data: a.csv\npositive: no\nclasses: [01, 1]\nroles: {2020: number, null: text}"
    )
    config = load_config(path, {})
    assert (config.data, config.positive, config.classes) == (tmp_path / "a.csv", "no", ("01", "1"))
    assert config.roles == {"2020": "number", "null": "text"}
    path.write_text(dump_config(config))
    assert load_config(path, {}) == config


@pytest.mark.parametrize(
    ("text", "value"),
    [("-", "-"), ("#1", "#1"), (">50K", ">50K"), ("-1", -1), ("false", False), ("[a]", ["a"])],
)
def test_set_takes_any_label(text, value):
    assert parse_pairs([f"positive={text}"]) == {"positive": value}
