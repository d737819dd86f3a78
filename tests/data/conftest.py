import pytest

from assay.config.loading import make_config
from assay.data.dataset import Dataset


@pytest.fixture
def save(tmp_path):
    def save(content, name="data.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.fixture
def load(save):
    """A file, or the text or bytes of one, as a data set."""

    def load(content, name="data.csv", **settings):
        path = save(content, name) if isinstance(content, str | bytes) else content
        return Dataset.read(make_config({"data": path, **settings}))

    return load


@pytest.fixture
def column(load):
    """Cells as the column `x` of a tab-separated file: its `Column`, its values and the notes."""

    def column(*cells, **settings):
        rows = "".join(f"{at}\t{cell}\n" for at, cell in enumerate(cells))
        dataset = load(f"row\tx\n{rows}", **settings)
        notes = "\n".join(note.text for note in dataset.notes)
        return dataset.columns[1], dataset.frame["x"], notes

    return column
