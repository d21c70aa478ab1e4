"""Input past a stated limit is refused in little memory and CPU, which the kernel enforces."""

import subprocess

import pytest

from tests.config.test_loader import BOMB
from tests.support.cli import TFWATCH
from tests.support.plans import change, plan_json

CAPPED = 'ulimit -d 500000 && ulimit -t 60 && exec "$@"'
DEEP = plan_json(change("thing.a", after={"size": "HERE"})).replace(b'"HERE"', b"[" * 10**6 + b"]" * 10**6)


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        pytest.param("tfwatch.yaml", BOMB.encode(), "aliases expand past", id="config aliases"),
        pytest.param("tfwatch.yaml", b"- " * 10**6, "levels deep", id="config depth"),
        pytest.param("tfwatch.yaml", None, "larger than 8 MB", id="config size"),
        pytest.param("plan.json", DEEP, "levels deep", id="plan depth"),
        pytest.param("plan.json", None, "larger than 2 GB", id="plan size"),
    ],
)
def test_it_is_refused_under_a_memory_cap(cli, tmp_path, name, content, says):
    (tmp_path / "plan.json").write_bytes(plan_json())
    with (tmp_path / name).open("wb") as file:
        file.write(content) if content else file.truncate(3 << 30)
    command = ["sh", "-c", CAPPED, "sh", TFWATCH, "ingest", "plan.json", "-w", "w"]
    done = subprocess.run(command, cwd=tmp_path, env=cli.environment, capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, says in line) == (1, True), line
