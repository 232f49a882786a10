"""Every example in README.md and docs/*.md works.

A page shows                                    The test
`python -m framework ...`, in sh or indented    runs it at small budgets, and types "quit" if asked
the same in a console block, with its output    runs it in full, and looks for each line
a python block                                  runs it, in one namespace for the page
there, `expression  # 0.5`                      runs the block in full, and compares
a yaml block that starts `# conf/GROUP/X.yaml`  writes the file, and checks its options
any block after a link to a file and a colon    looks for it in that file
"""

import signal

import pytest

from framework import UsageError
from tests.docs.pages import PAGES, Example, anchors, examples, links
from tests.docs.reader import Reader

ADVICE = """\
If the example is right, tell tests/docs/needs.py what it takes: a budget to lower (SMALL), a file (FILES),
or a server, an engine, a download or a cluster (OUTSIDE)."""
ENDLESS_SECONDS = 120  # of processor time, for one example with all its compiling


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """An empty working folder, from which nothing connects anywhere and no example runs for ever."""

    def refuse(*_):
        pytest.fail(f"The example opens a connection, or does not end.\n{ADVICE}")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("TQDM_DISABLE", "1")
    monkeypatch.setattr("socket.getaddrinfo", refuse)
    monkeypatch.setattr("socket.socket.connect", refuse)
    monkeypatch.setattr("sys.argv", ["framework"])
    # Hydra's logging set-up closes every handler, and OpenSpiel's would close pytest's capture.
    monkeypatch.setattr("logging.shutdown", lambda handlers: None)
    previous = signal.signal(signal.SIGPROF, refuse)
    yield
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.signal(signal.SIGPROF, previous)


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.stem)
def test_the_examples_work(page, desk, request):
    reader = Reader(page)
    for example in examples(page):
        signal.setitimer(signal.ITIMER_PROF, ENDLESS_SECONDS)
        if example.text.startswith("pip install") and "docs/example" in example.text:
            request.getfixturevalue("kayles")
        try:
            reader.follow(example)
        except BaseException as error:
            error.add_note(f"\n{page.name} shows:\n{example.text}\n{ADVICE}")
            raise


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("command", "python -m framework env=hex planner=uct planner.iterations=1e99", "iterations"),
        ("command", "python -m framework -m env=hex env.siez=3,4 hydra/launcher=slurm", "env.siez"),
        ("command", "python -m framework report outputs/SWEEP", "No example above"),
        ("command", "make tea", "tea"),
        ("python", "1 + 1  # 3", "gives 2"),
    ],
)
def test_a_wrong_example_is_noticed(desk, kind, text, message):
    with pytest.raises((AssertionError, UsageError), match=message):
        Reader(PAGES[0]).follow(Example(kind, text))


def test_links_lead_somewhere_and_every_page_has_one():
    reached = {page for page in PAGES if page.name == "README.md"}
    for page in PAGES:
        for file, anchor in links(page):
            assert file.exists() and (not anchor or anchor in anchors(file)), f"{page.name}: {file}#{anchor}"
            reached |= {file} - {page}
    unreached = [page.name for page in PAGES if page not in reached]
    assert not unreached, "Add a link to docs/README.md."
