"""The project's own rules: its layers, its translation, and that the manual covers what the program takes."""

import re
import subprocess

import pytest

from harness import BUILD, ROOT

LAYERS = "util model wire script bridge probe source judge analysis monitor show ui cli".split()
COMMANDS = "list live report advise resubmit stacks why nodes usage check record watch link doctor".split()


def settings():
    keys = "".join(path.read_text() for path in (ROOT / "src/util/keys").glob("*.def"))
    return re.findall(r'^(?:KEY|CHOICE)\((\w+), (\w+), [^,]+, "(.*)"\)', keys, re.M)


def test_folders_depend_one_way():
    for path in (ROOT / "src").rglob("*.[ch]"):
        own = path.relative_to(ROOT / "src").parts[0]
        allowed = set(LAYERS[: LAYERS.index(own)]) - {"bridge", "probe"} | {own}
        text = path.read_text()
        assert set(re.findall(r'#include "(\w+)/', text)) <= allowed, path
        assert own == "bridge" or "<slurm/" not in text, path
        assert own == "ui" or "curses" not in " ".join(re.findall(r"#include .*", text)), path


def test_every_message_is_translated():
    result = subprocess.run(["make", "-s", "-C", BUILD, "check-po"], text=True, capture_output=True)
    assert result.returncode == 0, result.stderr[-3000:]


def test_the_example_config_holds_every_setting_at_its_default(sjtop, workdir):
    example = (ROOT / "data/sjtop.conf").read_text()
    sections = dict(re.findall(r"^\[(\w+)\]\n((?:[^\[\n].*\n|\n)*)", example, re.M))
    for section, name, default in settings():
        assert re.search(rf"^#{name} = ?{re.escape(default)}$", sections[section], re.M), (section, name)
    (workdir / "all.conf").write_text(re.sub(r"^#(?=\w)", "", example.split("[site]")[0], flags=re.M))
    checks = sjtop("doctor", "--json", "--config", "all.conf", env={"PATH": workdir}).json()["checks"]
    assert [check["status"] for check in checks if check["name"] == "config"] == ["ok"]


def test_the_docs_name_every_setting():
    docs = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    assert [name for _, name, _ in settings() if not re.search(rf"`[^`\n]*\b{name}\b[^`\n]*`", docs)] == []


@pytest.mark.parametrize("page", ["man/sjtop.1", "man/es/sjtop.1"])
def test_the_man_page_names_every_command_and_option(sjtop, page):
    result = subprocess.run(
        ["man", "--warnings", "-l", ROOT / page], env={"PATH": "/usr/bin", "MANWIDTH": "400", "LC_ALL": "C.UTF-8"}, text=True, capture_output=True
    )
    assert (result.returncode, result.stderr) == (0, "")
    for command in COMMANDS:
        assert f"sjtop {command}" in result.stdout
        for option in re.findall(r"^  (?:-., )?(--[a-z-]+)", sjtop(command, "--help").stdout, re.M):
            assert option in result.stdout, (command, option)


def test_only_analysis_judges_jobs():
    calls = r"\b(assess_job|job_facts_of|job_set_build|job_set_size|sizing_of|recorded_observed|array_summary_of)\("
    callers = {path.relative_to(ROOT / "src").parts[0] for path in (ROOT / "src").rglob("*.c") if re.search(calls, path.read_text())}
    assert callers == {"judge", "analysis"}


def test_every_finding_is_in_the_table_and_the_docs():
    table = "".join((ROOT / "src/judge/findings" / name).read_text() for name in ("codes.h", "codes.c"))
    docs = "".join(path.read_text() for path in (ROOT / "docs").rglob("*.md"))
    rows = re.findall(r'^    X\(\w+, +"([\w-]+)",.*"(.*)"\)', table, re.M)
    script_codes = re.findall(r'"([\w-]+)"', table.split("script_codes[] = {")[1].split("}")[0])
    documented = set(re.findall(r"^\| `([\w-]+)` \|", docs, re.M))
    assert len(rows) > 20 and {code for code, _ in rows} | set(script_codes) <= documented
    assert {key for _, keys in rows for key in keys.split()} <= {name for section, name, _ in settings() if section == "findings"}
    check_doc = next((ROOT / "docs").rglob("check.md")).read_text()
    assert set(re.findall(r"^\| `([\w-]+)` \|", check_doc.split("| code |")[1].split("\n\n")[0], re.M)) == set(script_codes)


def test_the_manual_is_shipped_whole_and_its_links_lead_somewhere():
    assert {f"docs/{path.name}" for path in (ROOT / "docs").iterdir()} <= set((ROOT / "mk/package.am").read_text().split())
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page, name)
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles], (page, name, anchor)
