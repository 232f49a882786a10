# Questions to be answered in text. With neither a file nor a question, six examples.
name: word_problems
file: null  # JSON lines or CSV, with the fields question and answer
question: null  # one question
answer: null  # its key, if you want it marked
