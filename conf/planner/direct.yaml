# A language model's first answer. The other planners that ask one have these options too.
name: direct
model: null  # a Hugging Face name or a folder, a name on the server, or scripted; null downloads nothing
server: null  # an OpenAI-compatible address, as in http://localhost:8000/v1; its key is read from PLAYOUT_API_KEY
temperature: 0.7  # null sends none to a server, and is 1 for a local model
send_seed: true  # false for a server that refuses seeds
max_tokens: 1024  # of a reply
timeout: 300  # seconds for a server's reply
retries: 6  # of a request that timed out or met a rate limit or a server error
reasks: 2  # for a reply that is empty, or a grade that cannot be read
prompts:
  answer: |-
    {question}

    Work it out step by step. End with a line of the form "The answer is X."
  critique: |-
    Review your answer as a severe examiner would. Check each step against the question, redo the arithmetic, and list every flaw. Do not write a new answer yet.
  rewrite: |-
    Write a new, complete answer that mends the flaws you found and keeps what was sound. End with a line of the form "The answer is X."
  grade: |-
    Question:
    {question}

    Proposed answer:
    {answer}

    Grade this answer strictly, from -100 (worthless) to 100 (flawless). Check it briefly, and give a wrong or missing result a grade below 0. End with a line of the form "Score: N".
script:  # for model=scripted
  repair: 0.3  # the chance that a rewrite mends a wrong step
  damage: 0.05  # the chance that it spoils a sound one
  judge_noise: 30  # the standard deviation of a grade; a wrong step costs 60
