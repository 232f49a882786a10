# Questions to be answered in text. With neither a file nor a question, six examples.
name: word_problems
file: null  # JSON lines, a JSON array or CSV, with fields such as question and answer
question: null  # one question
answer: null  # its key, if you want it marked
