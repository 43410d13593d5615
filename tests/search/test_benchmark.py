import subprocess
import sys
from pathlib import Path

RUN = Path(__file__).parents[2] / "benchmarks" / "run.py"


def test_the_benchmark_scores_a_question_file(tmp_path):
    (tmp_path / "boats" / "notes").mkdir(parents=True)
    (tmp_path / "boats" / "notes" / "a.md").write_text("A red kayak")
    (tmp_path / "boats" / "notes" / "b.md").write_text("A red canoe")
    questions = tmp_path / "boats" / "questions.jsonl"
    questions.write_text('{"q": "kayak", "answers": ["a.md"]}\n{"q": "red canoe", "answers": ["a.md"]}\n')
    command = [sys.executable, RUN, "--only", "quality", "--questions", questions]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [[cell.strip() for cell in line.split("|")[1:3]] for line in lines if "hit@" in line] == [
        ["boats, 2 questions: hit@1", "0.500"],
        ["boats, 2 questions: hit@5", "1.000"],
    ]
