import pytest
from hydra.plugins.config_source import ConfigResult
from omegaconf import OmegaConf

from framework import UsageError
from framework.config.drawings import check_drawings


@pytest.fixture
def check(tmp_path):
    def check(text):
        (tmp_path / "mine.yaml").write_bytes(text.encode())
        check_drawings(ConfigResult("user", f"file://{tmp_path}", OmegaConf.create(), {}), "mine")

    return check


@pytest.mark.parametrize(
    ("text", "line", "row"),
    [
        ("defaults: [gridworld, _self_]\nmap:\n  - S . . . # G\n  - . . G . # .\n", 3, "S . . . # G"),
        ("\ufeffmap:\r\n  - S.G.\r\n  - #..#\r\n", 3, "#..#"),
        ("env:\n  map:\n    - 🤖 ❤ #\n", 3, "🤖 ❤ #"),
        ("map:\n  - s g # ffg  # the top row\n", 2, "s g # ffg  # the top row"),
    ],
)
def test_a_row_that_a_comment_cuts_is_refused_with_its_mend(check, text, line, row):
    with pytest.raises(UsageError, match=f"mine.yaml, line {line}: .* in quotes: - '{row}'"):
        check(text)


@pytest.mark.parametrize(
    "text",
    [
        "map:\n  - 'S . # G'  # .\n  - S.#G\n",
        "map:  # G\n  - S . G  # the top row\n  - . . .  # 第二行\n  # - . . .\n",
        "map: |\n  S . # G\n",
        "sizes:\n  - 3 # S\n",
        "",
    ],
)
def test_quoted_rows_and_real_comments_pass(check, text):
    check(text)


@pytest.mark.parametrize("text", ["map: >\n  S . G\n  . # .\n", "map:\n  S . G\n  . . .\n"])
def test_rows_that_yaml_would_join_are_refused(check, text):
    with pytest.raises(UsageError, match="joins the rows"):
        check(text)


def test_a_run_checks_the_files_that_it_reads(run, tmp_path, monkeypatch):
    (tmp_path / "conf/env").mkdir(parents=True)
    (tmp_path / "conf/env/mine.yaml").write_text("defaults: [gridworld, _self_]\nmap:\n  - S . # G\n")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=r"mine\.yaml, line 3"):
        run("env=mine", "planner=random")
