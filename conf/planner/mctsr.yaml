# Monte Carlo Tree Self-Refine: a tree of answers, in which a language model criticises, rewrites and grades.
defaults:
  - direct
  - _self_

name: mctsr
iterations: 8  # rewrites; a question takes 3 + 4 * iterations calls
seconds: null  # a question; no rewrite starts after this
exploration: 30  # c in Q' + c * sqrt((ln N(parent) + 1) / N), on the grades' scale of -100 to 100
children: 3  # an answer is left alone once it has this many rewrites, one of them as good as itself
suppress_from: null  # a grade this high is distrusted, and replaced by suppress_to
suppress_to: 50
placeholder: I do not know.  # the second root, whose rewrites start afresh
