"""The limits on words: every message of a finding, a cause or a wait, and whole answers, in both languages."""

import ast
import gettext
import re

import pytest

from harness import BUILD, ROOT
from test_screens import JOBS, NO_SLURM

LITERAL = r'(?:"(?:[^"\\]|\\.)*"\s*)+'
LANGUAGES = {"en": 1, "es": 4 / 3}
# "123 name  FAILED", and a finding's mark.
TITLE_WORDS = 4


def texts(source):
    """The messages in a piece of C."""
    found = re.findall(rf"(?:\b_|\bN_|ngettext)\(\s*({LITERAL})(?:,\s*({LITERAL}))?", source)
    return [["".join(map(ast.literal_eval, re.findall(r'"(?:[^"\\]|\\.)*"', form))) for form in forms if form] for forms in found]


def spoken(forms, language):
    """With typical values for its blanks."""
    words = forms[-1]
    if language != "en":
        catalogue = gettext.translation("sjtop", BUILD / "locale", [language])
        words = catalogue.ngettext(*forms, 2) if len(forms) > 1 else catalogue.gettext(words)
    return re.sub(r"%[\d.$]*(?:ll|l|z)?[sdufg]", "1234", words).replace("%%", "%")


def first_sentence(words):
    return len(re.split(r"(?<=\.) ", words)[0].split())


def finding_sources():
    paths = [*(ROOT / "src/judge/findings").glob("*.c"), ROOT / "src/judge/groups/group.c"]
    return "".join(path.read_text() for path in paths if path.name not in ("codes.c", "live_activity.c"))


@pytest.mark.parametrize("language", LANGUAGES)
def test_any_two_sentences_of_a_finding_fit_an_answer(language):
    messages = [spoken(forms, language) for forms in texts(finding_sources())]
    limit = (40 * LANGUAGES[language] - TITLE_WORDS) / 2
    assert len(messages) > 200
    assert [part for words in messages for part in re.split(r"(?<=\.) ", words)[:2] if len(part.split()) > limit] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_note_fits_the_list(language):
    notes = [forms for call in re.findall(r"(?:finding_set_brief\(|\*brief = )[^;]*;", finding_sources()) for forms in texts(call)]
    for name in ("judge/failure/problem.c", "judge/waiting/reason.c", "judge/waiting/reason_table.c", "show/pages/job_columns.c", "analysis/work_verdict.c"):
        source = (ROOT / "src" / name).read_text().split("job_columns[JOB_COLUMN_COUNT]")[0]
        notes += [forms for forms in texts(source) if not forms[0].endswith(".")]
    assert len(notes) > 200
    assert [words for words in (spoken(forms, language) for forms in notes) if len(words) > 30 * LANGUAGES[language]] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_cause_fits_an_answer(language):
    """With its explanation, although most go without, and with the words that clear the user."""
    rows = (ROOT / "src/judge/failure/problem.c").read_text().split("[PROBLEM_")[3:]
    assert len(rows) > 70
    for row in rows:
        parts = [spoken(forms, language) for forms in texts(row)]
        brief = max(len(part.split()) for part in parts if not part.endswith("."))
        sentences = [first_sentence(part) for part in parts if part.endswith(".")]
        assert TITLE_WORDS - 1 + brief + sum(sentences) + 5 * ("SIDE_SITE" in row) <= 40 * LANGUAGES[language], row


def before_tables(text):
    """Up to a quoted file, a table or a gauge."""
    return re.split(r"(?m)^(?:  \S|    \S|\w.*\S   +\S|JOB  |.* \[)", text.split("\n", 1)[1])[0] + text.split("\n")[0]


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_the_answer_to_every_known_error_is_short(sjtop, spanish, language):
    source = (ROOT / "src/judge/failure/forms.c").read_text()
    examples = re.findall(rf"FORM\((?:FATAL|ERROR|STOP),\s*\w+,\s*{LITERAL},\s*({LITERAL})\)", source)
    env = {**NO_SLURM, **(spanish if language == "es" else {})}
    too_long = []
    for example in examples:
        answer = sjtop("why", "--log", "-", input=texts(f"_({example})")[0][0] + "\n", env=env).stdout
        words = len(before_tables(answer).split())
        too_long += [answer] * (words + TITLE_WORDS - 1 > 40 * LANGUAGES[language])
        assert words > 1, example
    assert len(examples) > 150 and too_long == []


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("job", ["out-of-memory", "failed", "wasteful", "waiting", "running"])
def test_why_and_report_are_short_and_verbose_has_the_rest(sjtop, spanish, job, language):
    env = {**NO_SLURM, **(spanish if language == "es" else {})}
    why, report, whole = (sjtop(*words, "--from", JOBS / f"{job}.sjtop", env=env).stdout for words in (["why"], ["report"], ["report", "-v"]))
    assert 8 < len(before_tables(why).split()) <= 40 * LANGUAGES[language], why
    assert "/tmp/" not in why + report
    (verdict,) = sjtop.json("report", "--from", JOBS / f"{job}.sjtop", env=env)["jobs"]
    if job in ("out-of-memory", "failed", "wasteful"):
        assert len(report.split()) <= 100 * LANGUAGES[language], report
        assert len(report.splitlines()) < 24 and max(map(len, report.splitlines())) <= 80
    told = [item["message"] for item in verdict["findings"] if item["code"] not in ("failed", "oom")]
    told += [verdict["cause"][key] for key in ("message", "remedy") if verdict["cause"]]
    assert [message for message in told if message not in " ".join(whole.split())] == []


def test_a_job_out_of_memory_is_told_once_to_ask_for_more(sjtop):
    for command in ("why", "report"):
        text = sjtop(command, "--from", JOBS / "out-of-memory.sjtop", env=NO_SLURM).stdout
        assert len(re.findall(r"--mem|[Aa]sk for more", text)) == 1, text


@pytest.mark.parametrize("language", LANGUAGES)
def test_two_warnings_leave_room_for_four_processes(screen, spanish, language):
    s = screen("--from", JOBS / "running.sjtop", env={**NO_SLURM, **(spanish if language == "es" else {})})
    s.wait_for(r"(?:^ +\d+ +batch .*\n){4}")
    assert [line.startswith(" ! ") for line in s.lines()[2:6]].count(True) == 2
    assert not any(re.match(r"   [a-z]", line) for line in s.lines()[2:6])


@pytest.mark.parametrize("page, language", [("man/sjtop.1", "en"), ("man/es/sjtop.1", "es")])
def test_the_man_page_is_made_from_todays_tables(sjtop, spanish, page, language):
    assert sjtop("--man", env=spanish if language == "es" else {}).stdout == (ROOT / page).read_text(), "run make update-man"
