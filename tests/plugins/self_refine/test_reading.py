import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from framework.plugins.self_refine.files import read_problems
from framework.plugins.self_refine.reading import final_answer, grade_in, is_right, meaning


@pytest.mark.parametrize(
    ("reply", "key"),
    [
        ("The answer is 1,000.", "1000"),
        ("The answer is $1000.00", "1,000"),
        ("So she has **$1,000** left", "$1000.00"),
        ("2 + 3 = 5\n#### 5", "5"),
        ("#### 1. Setup\nWe get 4, then 6.", "6"),
        ("The answer is 18. That took 3 steps.", "18"),
        ("The answer is 3.\nNo, wait. The answer is 4.", "4"),
        ("**Final Answer:**\n\n72 clips", "72"),
        ("To find the answer: add them.\n4 + 5 = 9", "9"),
        ("Answer: 9 * 2 = 18", "18"),
        ("The answer is 18 dollars for 9 eggs.", "18"),
        ("The answer is 18 (9 eggs at $2).", "18"),
        ("The answer is 18, since she sells 9.", "18"),
        (r"Thus \(\boxed{\$70{,}000}\), up 150%", "70 000"),
        ("The final answer is:\n\\[\n\\boxed{12}\n\\]", "12"),
        (r"The answer is $\boxed{\frac{3}{4}}$.", "0.75"),
        (r"The answer is -\frac{1}{2}.", "-.5"),
        ("The answer is 2½ hours", "2.5"),
        ("The answer is -$5.", "\N{MINUS SIGN}5"),
        ("It is 10-4", "4"),
        ("The answer is 1.5 million.", "1.5e6"),
        ("The answer is 25%.", "25"),
        ("The answer is 25 m^2.", "25"),
        ("The answer is Paris.", "paris"),
        ("The answer is 18. This answer is correct.", "18"),
        ("She makes $18. The answer is therefore correct.", "18"),
        ("\\boxed{18}\nSo the original answer is fine.", "18"),
        ("The answer is 18.\n\nI hope this answer is helpful.", "18"),
        ("Here is the corrected answer:\n\nJanet has 16 eggs. She sells 9 and makes $18.", "18"),
        ("Answer:\n1. She has 16 eggs.\n2. She sells 9 for $18.", "18"),
        ("Final answer:\n$18\n\nIt took 3 steps.", "18"),
        ("<answer>The answer is 18</answer>", "18"),
        ("<answer>\n18\n</answer>\nIt took 3 steps.", "18"),
        ("The answer is [18].", "18"),
        (r"\boxed{2\sqrt{3}}", r"2 \sqrt{3}"),
        ("The answer is 2 hours 30 minutes.", "2 hours 30 minutes"),
    ],
)
def test_an_answer_is_right_however_it_is_written(reply, key):
    assert is_right(final_answer(reply), key)


@pytest.mark.parametrize(
    ("reply", "key"),
    [
        ("The answer is 180.", "18"),
        ("The answer is 1.8.", "18"),
        ("The answer is -18.", "18"),
        ("First 18, so the answer is 20.", "18"),
        ("The answer is 18 or 20.", "18"),
        ("The answer is 2x.", "2"),
        ("The answer is 3:45.", "45"),
        (r"\boxed{2\sqrt{3}}", "2"),
        ("The answer is 2 hours 15 minutes.", "2 hours 30 minutes"),
        ("The answer is 10000000000000001", "10000000000000000"),
        ("The answer is 1/0", "1"),
        ("I do not know.", "0"),
    ],
)
def test_a_near_miss_is_wrong(reply, key):
    assert not is_right(final_answer(reply), key)


def test_a_reply_that_was_cut_off_has_an_answer_only_if_it_had_stated_one():
    assert final_answer("She sells 9 eggs and", is_cut_off=True) is None
    assert final_answer("The corrected answer:\nShe has 16 eggs. She", is_cut_off=True) is None
    assert final_answer("The answer is 1", is_cut_off=True) is None
    assert final_answer("The answer is 1.", is_cut_off=True) is None
    assert final_answer("The answer is 18.\nTo check, 9", is_cut_off=True) == "18"


@pytest.mark.parametrize(
    ("reply", "grade"),
    [
        ("Step 2 is off by 10.\nScore: -40", -40),
        ("**Score:** 85/100", 85),
        ("[Score] \N{MINUS SIGN}7.5", -7.5),
        ("Score: 10\nOn reflection, my grade is 20.", 20),
        ("Score: 90. A perfect score of 100 needs units.", 90),
        ("I give it a score of 70.", 70),
        (" 60\n", 60),
        ("Score: 8/10", None),
        ("Score: 150", None),
        ("Score: -100 to 100", None),
        ("The answer is 42.", None),
        ("", None),
    ],
)
def test_a_grade_is_read_or_refused(reply, grade):
    assert grade_in(reply) == grade


def test_a_grade_may_have_lost_digits_where_the_reply_was_cut_off():
    assert grade_in("Score: 8", is_cut_off=True) is None
    assert grade_in("Score: 8, because", is_cut_off=True) == 8


@given(
    st.integers(-(10**12), 10**12), st.sampled_from(["{}", "{:,}", "${:,}.00", r"\boxed{{{}}}", "{} eggs"])
)
def test_every_spelling_of_a_number_means_it(number, spelling):
    assert meaning(final_answer(f"So the answer is {spelling.format(number)}.")) == number


@given(st.lists(st.sampled_from([*"019-.,/e {}=\n½²", "answer is ", "Score: ", r"\boxed{", "9" * 5000])))
def test_no_text_breaks_the_readers(pieces):
    reply = "".join(pieces)
    assert grade_in(reply) is None or -100 <= grade_in(reply) <= 100
    assert (answer := final_answer(reply)) is None or is_right(answer, answer)


def test_each_worked_solution_of_gsm8k_matches_its_own_key_and_not_the_next_number(reference_data):
    path = reference_data / "gsm8k_test_200.jsonl"
    solutions = [json.loads(line)["answer"] for line in path.read_text().splitlines()]
    for solution, (_, key) in zip(solutions, read_problems(path), strict=True):
        assert is_right(final_answer(solution), key)
        assert not is_right(final_answer(solution), str(int(key.replace(",", "")) + 1))
