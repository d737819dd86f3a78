from types import SimpleNamespace

import pytest

from assay.search.capacity import default_count

V1, V2 = "4:memory:/pod/box\n1:cpu:/\n", "0::/pod/box\n"


@pytest.mark.parametrize(
    ("membership", "files", "workers"),
    [
        (None, {}, 16),
        (V2, {"pod/box/memory.max": "max"}, 16),
        (V2, {"pod/box/memory.max": 2 * 2**30}, 1),
        (V2, {"pod/box/memory.max": "max", "pod/memory.max": 4 * 2**30}, 2),
        ("0::/\n", {"memory.max": 8 * 2**30}, 6),
        (V1, {"memory/memory.limit_in_bytes": 2**28}, 1),
        (V1, {"memory/pod/box/memory.limit_in_bytes": 2**63 - 4096}, 16),
    ],
)
def test_workers_follow_the_memory_limit(tmp_path, monkeypatch, membership, files, workers):
    monkeypatch.setattr("joblib.cpu_count", lambda: 16)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=2**36))
    contents = {f"sys/fs/cgroup/{name}": f"{value}\n" for name, value in files.items()}
    for name, text in (contents | ({"proc/self/cgroup": membership} if membership else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert default_count(tmp_path) == workers


def test_workers_follow_the_share_of_cpus(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert default_count() == 1
