import io
import json
import sys
from dataclasses import dataclass

import pytest

from streamfit_cli.main import run


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def refusal(self):
        """The message of an expected failure, which is one line and nothing else."""
        assert (self.status, self.out, self.err.count("\n")) == (1, "", 1), self
        return self.err


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Run `streamfit fit` in this process, in tmp_path."""
    monkeypatch.chdir(tmp_path)

    def run_it(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["streamfit", "fit", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as exit_:
            run()
        return Outcome(exit_.value.code or 0, *capsys.readouterr())

    return run_it


@pytest.fixture
def fit(command, tmp_path):
    """Write log.csv, from text, bytes or rows of cells, and fit it."""

    def fit_it(content, *arguments):
        if not isinstance(content, str | bytes):
            content = "".join(",".join(map(str, row)) + "\n" for row in content)
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / "log.csv").write_bytes(data)
        return command("log.csv", *arguments)

    return fit_it
