"""In Spanish every screen fits 80 columns, and what scripts read does not change."""

import re

import pytest

CONFIG = "[refresh]\njobs = 1s\n[findings]\nmin_runtime = 1s"
# Words that no Spanish screen has, and that nearly any English sentence or label does.
ENGLISH = re.compile(r"\b(the|and|of|is|for|with|Help|Quit|Back|ago|waiting|running)\b")


def without_messages(value):
    if isinstance(value, dict):
        return {key: without_messages(item) for key, item in value.items() if key != "message"}
    return [without_messages(item) for item in value] if isinstance(value, list) else value


def test_what_scripts_read_is_the_same(cluster, sjtop, spanish, load):
    job = cluster.sbatch(f"{load} --busy 1 --mem 30 --seconds 2; exit 1", "-c3")
    cluster.wait_accounted(job)
    english, translated = (sjtop.json("report", job, config=CONFIG, env=env)["jobs"][0] for env in ({}, spanish))
    assert translated["findings"][0]["message"] != english["findings"][0]["message"]
    for key in ("state", "basis", "cpu_pct", "mem_pct", "findings", "advice"):
        assert without_messages(translated[key]) == without_messages(english[key])
    for option in ("--seff", "--csv"):
        assert sjtop("report", job, option, env=spanish).stdout == sjtop("report", job, option).stdout
    assert "no es un trabajo" in sjtop("live", "doce", env=spanish).stderr


@pytest.mark.parametrize(
    "state, tabs",
    [
        ("PENDING", ["Espera", "Salida", "Script", "Detalles"]),
        ("RUNNING", ["En vivo", "Procesos", "Pasos", "Eficiencia", "Salida", "Script", "Detalles"]),
        (None, ["Trabajos", "Historial", "Clúster"]),
    ],
)
def test_every_screen_is_spanish_and_whole_at_80_columns(cluster, screen, spanish, state, tabs):
    job = cluster.sbatch("sleep 600", "-t", "10", "-J", "modelo", *([] if state == "RUNNING" else ["--hold"]))
    cluster.wait_state(job, state or "PENDING")
    s = screen(*([job] if state else []), config=CONFIG, env=spanish)
    for tab in tabs:
        s.wait_for(rf"\[{tab}\]")
        s.wait_gone(r"(Consultando|Pidiendo|Iniciando|Buscando|Leyendo|esperando su)")
        lines = s.lines()
        assert all(title in lines[1] for title in tabs)
        assert lines[23].startswith(" F1 Ayuda") and lines[23].rstrip().endswith("F10 Salir")
        assert tab == "Script" or not ENGLISH.search(s.text()), s.text()
        s.keys("Tab")
