import pytest

import framework
from framework import UsageError
from framework.plugins.self_refine.files import read_problems

PROBLEMS = [("One, two?", "1,000"), ("Three\nlines\nlong?", "2.5")]
ROWS = '"One, two?","1,000"\n"Three\nlines\nlong?",2.5\n'


@pytest.fixture
def read(tmp_path):
    def read(text, name="problems.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_problems(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "question,answer\n" + ROWS,
        "\ufeff" + f"Question , ANSWER\n\n{ROWS},\n".replace("\n", "\r\n"),
        'Homework,\n\n"problem","solution",\n' + ROWS,
        'id\tanswer\tquestion\n1\t1,000\tOne, two?\n2\t2.5\t"Three\nlines\nlong?"',
        '{"question": "One, two?", "answer": "2 * 500\\n#### 1,000"}\r\n\r\n'
        '{"Answer": 2.5, "Question": "Three\\nlines\\nlong?", "id": [1]}',
        '{"problem": "One, two?", "solution": "So\\n\\\\boxed{1,000}."}\n'
        '{"problem": "Three\\nlines\\nlong?", "solution": "Long", "answer": "2.5"}\n',
    ],
)
def test_a_file_is_read_as_people_save_it(read, text):
    assert read(text) == PROBLEMS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no header"),
        ("question,answer\n", "has 0 problems"),
        ("question,result\nWhy?,1\n", "line 1 needs one field named answer"),
        ("question,answer\nWhy?,1\nWhy?,1,000\n", "line 3 has more cells than the header"),
        ("question,answer\nWhy?\n", "line 2: the answer is empty"),
        ('question,answer\n"Why?,1\nHow?,2\n', "line 2: the answer is empty"),
        ("question,answer\n,1\n", "line 2: the question is empty"),
        ("question,answer\nWhy?,#DIV/0!\n", "line 2: the answer is #DIV/0!"),
        ("question,answer\nWhy?,(7)\n", "line 2: the answer '.7.' is ambiguous"),
        ("question,answer\nWhy?,7\nTotal,7\n", "line 3 is a spreadsheet's total"),
        ("question;answer\nWhy?;2,5\n", "line 2: the answer '2,5' is ambiguous"),
        ("question;answer\nWhy?;1.250\n", "line 2: beside semicolons, the answer '1.250' is ambiguous"),
        ('{"question": "Why?", "answer": 1}\n{"question": ', "line 2 is no JSON object"),
        ('{"question": "Why?", "answer": null}', "line 1: the answer is neither"),
        ('{"question": "Why?", "answer": "First this.\\nThen 3."}', "End it with ####"),
    ],
)
def test_a_fault_is_named_with_its_line(read, text, message):
    with pytest.raises(UsageError, match=message):
        read(text)


def test_another_encoding_is_refused(read):
    with pytest.raises(UsageError, match="Save it as UTF-8"):
        read("question,answer\nWhy?,1\n", encoding="utf-16")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"file": "missing.csv"}, "Check env.file"),
        ({"file": "a.csv", "question": "Why?"}, "not both"),
        ({"answer": 3}, "Set that too"),
    ],
)
def test_a_source_that_cannot_be_used_is_refused(options, message):
    with pytest.raises(UsageError, match=message):
        framework.make("env", "word_problems", **options)


def test_a_right_reply_is_paid_and_no_state_holds_the_key():
    env = framework.make("env", "word_problems", question="How many?", answer=4321)
    state = env.initial_state()
    assert "4321" not in repr(state.position)
    assert [env.step(state, reply).returns for reply in ("It is $4,321.", "It is 4.")] == [(1,), (0,)]
