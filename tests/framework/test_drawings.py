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
