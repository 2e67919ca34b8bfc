"""The project's own rules: its layers, its translation, and that the manual covers what the program takes."""

import re
import subprocess

import pytest

from harness import BUILD, ROOT

LAYERS = "util model wire script bridge probe source judge analysis monitor show ui cli".split()
COMMANDS = "list live report advise compare resubmit stacks why nodes usage check record watch link doctor".split()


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


# What the upper layers may call in judge/. A verdict on a job, a script, a wait or a log comes from analysis/.
JUDGE_CALLS = {
    # Words and arithmetic on what was judged, and the parts of an analysis's set.
    "show ui cli monitor": """
        array_remaining_s balance_committed balance_hours balance_left balance_owner balance_unit basis_name capacity_free
        capacity_free_cpus capacity_has_room capacity_idle_gpus capacity_node capacity_node_count capacity_of comparison_free core_verdict_words efficiency_cores
        efficiency_shown_mem_pct run_script
        ending_needs_redoing facts_ran_long forecast_name format_money format_span_rough group_title job_cost_describe
        job_name_stem job_set_facts job_set_filter_takes job_set_fold job_set_group job_set_rank_names job_set_rows_of
        job_set_rows_of_group limit_owner_name money_for outlook_name reason_brief reason_parse recorded_core_verdict
        recorded_idle_cores recorded_mem_limit resource_request_describe rule_of_code saving_kind_name sizing_changes
        sizing_note_code sizing_note_text sizing_options spending_pct spending_reserved spending_unused spending_used
        stack_groups_summary step_cpu_s step_mem_bytes usage_totals_add why_free work_rule_of""",
    # A report's exit status and CSV, from its analysis's set; the codes in the config; and how submit reads a command.
    "cli": "assessment_free sbatch_request_make script_read_as_sbatch finding_codes_check group_judge job_set_assess job_set_codes",
    # Samples, which only the monitor has.
    "monitor": "activity_of live_conclude live_judge live_judge_free live_start_series memory_enforced_at stack_groups_free stack_groups_of",
}


def calls_in(path):
    """The names that it calls and does not define."""
    text = path.read_text()
    return set(re.findall(r"\b(\w+)\(", text)) - set(re.findall(r"^\w[^(=\n]*\b(\w+)\(", text, re.M))


@pytest.mark.parametrize("layer", LAYERS[LAYERS.index("analysis") + 1 :])
def test_only_analysis_judges(layer):
    headers = "".join(path.read_text() for path in (ROOT / "src/judge").rglob("*.h"))
    declared = set(re.findall(r"^\w[^(=\n]*\b(\w+)\(", headers, re.M))
    allowed = {name for layers, names in JUDGE_CALLS.items() if layer in layers.split() for name in names.split()}
    assert allowed <= declared
    for path in (ROOT / "src" / layer).rglob("*.[ch]"):
        assert calls_in(path) & declared <= allowed, path


def test_only_runs_load_asks_for_records():
    callers = [path for path in (ROOT / "src").rglob("*.c") if calls_in(path) & {"queue_jobs", "sacct_jobs"}]
    assert callers == [ROOT / "src/source/slurm/runs.c"]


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
    for page in (*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")):
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page, name)
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles], (page, name, anchor)
