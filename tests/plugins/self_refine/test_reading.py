import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import framework
from framework.plugins.self_refine.files import read_problems
from framework.plugins.self_refine.marking import is_right
from framework.plugins.self_refine.notation import as_latex
from framework.plugins.self_refine.reading import final_answer, grade_in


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
        ("It is 10-4", "6"),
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
        (r"\boxed{2 \text{ hours and } 30 \text{ minutes}}", "2 hours 30 minutes"),
        (r"\boxed{\sqrt{12}}", r"2\sqrt3"),
        ("The answer is 2√3.", r"2\sqrt{3}"),
        ("The answer is 2*sqrt(3) cm.", r"2\sqrt{3}"),
        ("The answer is pi/2.", r"\frac{\pi}{2}"),
        ("The answer is $\\pi$.\nIt took 3 steps.", r"\pi"),
        ("The answer is x² + 2x + 1.", "(x+1)^2"),
        (r"\boxed{\frac{\sqrt{2^{\frac{1}{2}}}}{2}}", r"2^{-3/4}"),
        (r"So we get $x = \frac{1}{2}$.", "0.5"),
        ("The answer is:\n\\[\n\\frac{1}{2}\n\\]\nIt took 3 steps.", "0.5"),
        (r"\boxed{\left( 3, \frac{\pi}{2} \right)}", r"(3,\frac\pi2)"),
        (r"$x = \boxed{1}$ or $x = \boxed{-2}$", "-2,1"),
        ("The answer is x = 1 or x = -2.", "-2, 1"),
        (r"First \boxed{3}. That is wrong, and it should be \boxed{4}", "4"),
        (r"\boxed{1 < x \le 2}", "(1,2]"),
        (r"\boxed{(-\infty, 0) \cup (1, \infty)}", r"(-\infty,0)\cup(1,\infty)"),
        (r"\boxed{\begin{pmatrix} 0.5 \\ -2 \end{pmatrix}}", r"\begin{pmatrix} 1/2 \\ -2 \end{pmatrix}"),
        (r"\boxed{2z - x = 0}", "x - 2z = 0"),
        ("The answer is the line y = 3 + 2x.", "y=2x+3"),
        (r"\boxed{10080}", r"10,\!080"),
        (r"\boxed{32.5}", r"\$32.50"),
        (r"\boxed{12.5\%}", r"\frac{25}{2}\%"),
        ("The answer is 30°.", r"30^\circ"),
        ("The answer is 20 °C.", "20 (degrees)"),
        (r"\boxed{15}", r"15\mbox{ cm}^2"),
        (r"\boxed{5\,\text{N}}", "5"),
        ("The answer is 5m.", "5"),
        ("The answer is 60 km/h.", "60 (km/h)"),
        ("The answer is $15/hour.", "15"),
        ("The answer is 7th.", "7"),
        ("The answer is 18个。", "18"),
        ("She makes 9 * 2 = $<<9*2=18>>18 every day.", "18"),
        ("The answer is 18 eggs, since 20 - 18 = 2 are left.", "18"),
        ("Answer: 8 pens cost $1.50 x 8 = $12.", "12"),
        ("Answer: Dividing by 11, we get h = 8,000", "8000"),
        (r"\boxed{(100, 200)}", "(100,200)"),
        ("The answer is a total of 18 eggs.", "18"),
        ("The answer is that she has 18 eggs after 3 days.", "18"),
        ("Answer: after 3 days she has 18 eggs", "18"),
        ("Answer: 9 eggs * $2 per egg = $18", "18"),
        ("The answer is **18**.", "18"),
        ("**The answer is 18.**", "18"),
        ("The answer is 18!", "18"),
        ("The answer is 18.\nLet me see if the answer is correct: 18 / 2 = 9.", "18"),
        ("The answer is 3.\nAfter checking again, the final answer: 4", "4"),
        ("The answer is 2/3.", "0.6666666666666666"),
        ("The answer is 0.3.", "0.30000000000000004"),
        ("The answer is 1 1/2 cups.", "3/2 (cups of flour)"),
        ("The answer is 1e-7.", r"10^{-7}"),
        (r"\boxed{1.5 \times 10^6}", "1500000.0"),
        ("The answer is 9.", "9 (apples)"),
        ("The answer is 36 and 12.", "12 (years old); 36 (years old)"),
        ("The answer is 3:30 PM.", "3:30 (p.m.)"),
        ("The answer is 3:30.", "3:30 p.m."),
        ("The answer is 2 to 3.", "2 to 3"),
        ("The answer is 2:3.", r"\frac23"),
        ("The answer is 3 remainder 2.", "3 r 2"),
        ("The answer is Mrs. Lee.", "Mrs. Lee"),
        ("The answer is yes, she has 3 more.", "Yes"),
        ("The answer is an ellipse.", r"\text{ellipse}"),
        ("The answer is 18, not 20.", "18"),
        ("The answer is B.\n\nIt took 3 steps.", r"\text{(B)}"),
        ("The answer is (B) 12.", "B"),
        (r"\boxed{ba + c}", "ab+c"),
        (r"\boxed{\cos^2 x}", r"1 - \sin^2 x"),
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
        (r"\boxed{3}", "3m"),
        (r"\boxed{2t}", "2"),
        (r"\boxed{2}", "2ab"),
        (r"\boxed{\frac13}", r"\frac13 abc"),
        (r"\boxed{\frac{\pi}{2}}", r"\frac{\pi}{2} h"),
        (r"\boxed{3}", r"3\text{i}"),
        (r"\boxed{(8,3)}", "(3,8)"),
        (r"\boxed{[1,2]}", "(1,2]"),
        (r"\boxed{1}", "-2,1"),
        (r"\boxed{1} or \boxed{2}", "2"),
        ("The answer is 0.33.", "1/3"),
        ("The answer is 0.0000002.", "0.0000001"),
        ("The answer is 0.", "1e-9"),
        ("The answer is 2 1/2.", "1.5"),
        ("The answer is 70 000.", "0"),
        ("The answer is 1.5 million.", "1.5"),
        ("The answer is 2 hours 30 minutes.", "2"),
        ("The answer is 18 dollars and 50 cents.", "18"),
        ("The answer is 3 boxes with 1 left.", "3 boxes with 2 left"),
        ("The answer is 2:30.", "1:15"),
        ("The answer is 3:30 a.m.", "3:30 p.m."),
        ("The answer is 6 R 1.", "3 R 2"),
        ("The answer is Amy.", "May"),
        (r"\boxed{b}", "an + b"),
        ("The answer is Ann, Bob or Cy.", "Ann"),
        ("The answer is (A) or (B).", "A"),
        ("The answer is not 18.", "18"),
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


def test_each_recorded_reply_is_marked_as_its_row_says(cases):
    rows = [json.loads(line) for line in (cases / "replies.jsonl").read_text().splitlines()]
    env = framework.make("env", "word_problems", file=str(cases / "replies.jsonl"))
    paid = [env.step(env.initial_state(n), row["reply"]).returns[0] for n, row in enumerate(rows)]
    assert paid == [row["right"] for row in rows]


@pytest.mark.parametrize(
    "piece",
    [
        " ",
        "*",
        "9",
        "1,",
        "\n",
        "{",
        "a ",
        "####1",
        "answer: ",
        "\\[\n",
        r"\boxed{",
        r"\boxed{1},",
        r"\boxed{}",
    ],
)
def test_an_endless_reply_is_read_to_its_end(piece):
    """Any reader that is quadratic would take minutes."""
    reply = f"{piece * 100_000} so\nThe answer is 7.\nScore: 5"
    assert (final_answer(reply), grade_in(reply)) == ("7", 5)


@given(
    st.integers(-(10**12), 10**12), st.sampled_from(["{}", "{:,}", "${:,}.00", r"\boxed{{{}}}", "{} eggs"])
)
def test_every_spelling_of_a_number_means_it(number, spelling):
    assert as_latex(final_answer(f"So the answer is {spelling.format(number)}.")) == str(number)


@given(st.lists(st.sampled_from([*"019-.,/e {}=\n½²", "answer is ", "Score: ", r"\boxed{", "9" * 5000])))
def test_no_text_breaks_the_readers(pieces):
    reply = "".join(pieces)
    assert grade_in(reply) is None or -100 <= grade_in(reply) <= 100
    assert (answer := final_answer(reply)) is None or len(as_latex(answer)) < 2000


def test_each_worked_solution_of_gsm8k_matches_its_own_key_and_not_the_next_number(reference_data):
    path = reference_data / "gsm8k_test_200.jsonl"
    solutions = [json.loads(line)["answer"] for line in path.read_text().splitlines()]
    for solution, (_, key) in zip(solutions, read_problems(path), strict=True):
        assert is_right(final_answer(solution), key)
        assert not is_right(final_answer(solution), str(int(key.replace(",", "")) + 1))
