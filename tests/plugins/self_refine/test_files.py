import csv
import io
import json
import re

import pytest

import framework
from framework import UsageError
from framework.plugins.self_refine.files import read_problems
from framework.plugins.self_refine.marking import is_right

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
        ("question,remark\nWhy?,1\n", "line 2 needs one field named answer"),
        ("question,answer\nWhy?,1\nWhy?,1,000\n", "line 3 has more cells than the header"),
        ("question,answer\nWhy?\n", "line 2 has no answer"),
        ('question,answer\n"Why?,1\nHow?,2\n', "line 2: a quotation mark"),
        ('question,answer\nOne?,1\n"Why?,1\nHow?,2\nHow long is 5",5\n', "line 3: a quotation mark"),
        ('[{"question": "Why?", "answer": 1},\n{"question" "How?"}]', "no JSON object.*in line 2"),
        ('[{"question": "Why?", "answer": 1}, 2]', "item 2 is no JSON object"),
        ('{"question": "Why?", "choices": ["5", "6"], "answer": 1}', "none of the choices"),
        ("question,answer\n,1\n", "line 2: the question is empty"),
        ("question,answer\nWhy?,#DIV/0!\n", "line 2: the answer is #DIV/0!"),
        ("question,answer\nWhy?,(7)\n", "line 2: the answer '.7.' is ambiguous"),
        ("question,answer\nTotal,7\n", "line 2 is a spreadsheet's total"),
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


STORY, ASKED = "Ida has 7 figs and eats 2.", "How many are left?"
WHOLE = f"{STORY} {ASKED}"
MASKED = "Ida has number0 figs and eats number1."
PUBLISHED = {
    "gsm8k": {"question": WHOLE, "answer": "7 - 2 = <<7-2=5>>5\n#### 5"},
    "math": {"problem": WHOLE, "level": "Level 1", "type": "Algebra", "solution": r"So $\boxed{5}$."},
    "math, bare box": {"problem": WHOLE, "solution": r"So $\boxed 5$."},
    "math, frame": {"problem": WHOLE, "solution": r"So $\fbox{5}$."},
    "math-500": {
        "problem": WHOLE,
        "solution": "Subtract.",
        "answer": "5",
        "subject": "A",
        "unique_id": "t/1",
    },
    "svamp": {"ID": "c-1", "Body": STORY, "Question": ASKED, "Equation": "7-2", "Answer": 5.0, "Type": "S"},
    "svamp, joined": {"Body": STORY, "Question": ASKED, "Answer": "5", "question_concat": WHOLE},
    "svamp, masked": {
        "Question": f"{MASKED} {ASKED}",
        "Numbers": "7.0 2.0",
        "Answer": 5.0,
        "group_nums": "[1, 2]",
        "Body": MASKED,
        "Ques_Statement": ASKED,
    },
    "asdiv": {
        "body": STORY,
        "question": ASKED,
        "solution_type": "S",
        "answer": "5 (figs)",
        "formula": "7-2=5",
    },
    "mawps": {"iIndex": 1, "sQuestion": f" {WHOLE} ", "lEquations": ["X=7-2"], "lSolutions": [5.0]},
    "mawps, converted": {"input": WHOLE, "target": 5},
}


def as_csv(rows):
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


FORMS = {
    "lines.jsonl": lambda rows: "\n".join(map(json.dumps, rows)),
    "array.json": lambda rows: json.dumps(rows, indent=4),
    "wrapped.json": lambda rows: json.dumps({"version": 1, "data": rows}),
    "table.csv": as_csv,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("data_set", PUBLISHED)
def test_a_data_set_is_read_in_the_layout_that_it_is_published_in(read, capsys, data_set, form):
    problems = read(FORMS[form]([PUBLISHED[data_set]] * 2), form)
    assert [(question, is_right("5", key)) for question, key in problems] == [(WHOLE, True)] * 2
    assert not capsys.readouterr().err


def test_the_xml_of_asdiv_and_the_folders_of_math_are_read(read, tmp_path):
    problem = f"<Problem><Body>{STORY}</Body><Question>{ASKED}</Question><Answer>5 (figs)</Answer></Problem>"
    assert read(f"<Corpus><ProblemSet>{problem}</ProblemSet></Corpus>", "a.xml") == [(WHOLE, "5 (figs)")]
    for subject in ("algebra", "geometry"):
        (tmp_path / subject).mkdir()
        (tmp_path / subject / "1.json").write_text(json.dumps(PUBLISHED["math"], indent=4))
    assert read_problems(tmp_path) == [(WHOLE, "5")] * 2


def test_a_key_may_be_a_pair_or_run_over_lines(cases):
    assert [key for _, key in read_problems(cases / "pair_key.jsonl")] == ["4", "(3,8)"]
    assert is_right("30", read_problems(cases / "wrapped_key.jsonl")[0].key)


@pytest.mark.parametrize(
    ("fields", "key"),
    [
        ({"answer": "(3,8)"}, "(3,8)"),
        ({"answer": "2,5", "solution": r"So $\boxed{2,5}$."}, "2,5"),
        ({"solution": r"So $\boxed{2}$ and $\boxed{5}$."}, "2, 5"),
        ({"solution": r"\boxed{\left\{ 2^{2^{2^{2^{x}}}} \right.}"}, r"\left\{ 2^{2^{2^{2^{x}}}} \right."),
        ({"lSolutions": [2.0, "5"]}, "2.0, 5"),
    ],
)
def test_a_key_is_found_whole(read, fields, key):
    assert read(json.dumps({"problem": "Which?", **fields})) == [("Which?", key)]


def test_the_story_is_asked_before_the_question(cases):
    (shelf,), (crate, _) = (read_problems(cases / name) for name in ("body_field.jsonl", "array.json"))
    assert shelf == ("A shelf holds 14 jars. Five are taken away. How many jars are left?", "9.0")
    assert crate == ("A crate holds 20 pears. Eight are sold. How many pears remain?", "12.0")


def test_every_other_field_is_asked_or_named(read, capsys):
    fields = {"id": 1, "question": ASKED, "context": STORY, "options": [4, 5], "hint": "Less", "answer": "B"}
    assert read(json.dumps(fields)) == [(f"{WHOLE}\n(A) 4\n(B) 5", "B")]
    assert "problems.csv: hint. If one is part of the question" in capsys.readouterr().err


def test_stray_quotes_do_not_join_problems(cases):
    with pytest.raises(UsageError, match="line 2: a quotation mark"):
        read_problems(cases / "stray_quotes.csv")


@pytest.mark.parametrize("odd", [r"\boxed{}", "2,5", "", None, {"value": 1}, "Long\ntext"])
def test_a_problem_with_an_odd_key_is_left_out_and_named(read, capsys, odd):
    rows = [{"question": "Why?", "answer": answer} for answer in (1, odd, 3)]
    assert read(FORMS["lines.jsonl"](rows)) == [("Why?", "1"), ("Why?", "3")]
    assert re.search("Leaving out 1 of the 3 problems:\n.*line 2", capsys.readouterr().err)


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
