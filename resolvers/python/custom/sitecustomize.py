"""For any Python process that a resolver starts. It has no way to the student's side, and must not run their code."""

import guard

guard.refuse_if_started_on_it()
guard.refuse_to_run_it()
guard.hide_the_authors_lines()
