"""Stores simulated homes in the middle of their work. Run it with the Python of the format's release:

python tests/compatibility/make_stored_work.py tests/compatibility/stored-work-1.json.gz
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

from watchbill.engine.inputs import Export, Freeze, Resolve
from watchbill.simulation.home import SimulatedHome

TOOLS = [{"name": "deploy", "takes": "10m"}]
ASSIGN = {"tool": "coordinate_bots", "args": {"bot": "bob", "brief": "Use the new address."}}
HANG = {"fail": "hang"}
FLOW = """\
states:
  first:
    initial: true
    invoke: {invoke}
    transitions:
      - {{event: {ending}, target: telling}}
{more}  telling:
    invoke: {{type: notify, content: "It went on{result}."}}
    transitions:
      - {{event: done, target: end}}
  end: {{final: true}}
"""
ASK = "{type: ask, id: result, content: 'Where?'}"


def flow(invoke, ending="done", otherwise=""):
    more = otherwise and f"      - {{event: {otherwise}, target: end}}\n"
    return FLOW.format(
        invoke=invoke, ending=ending, more=more, result=" with {result}" * ("result" in invoke)
    )


FLOWS = {
    "wait.yaml": flow("{type: wait, content: 2 hours}"),
    "ask.yaml": flow(f"[{ASK}, {{type: timeout, content: 2 hours}}]", "answered", "denied timeout"),
    "approve.yaml": flow("{type: approve, content: 'Sure?'}", "approved", "denied"),
    "command.yaml": flow("{type: command, id: result, content: [make]}"),
    "prompt.yaml": flow("{type: prompt, id: result, content: 'Go.'}"),
}
FLOWS["renamed.yaml"] = FLOWS["wait.yaml"].replace("first", "other")


def simulated(config, folder, **keys):
    for name, text in FLOWS.items():
        (folder / name).write_text(text)
    return SimulatedHome(config, tools=TOOLS, folder=folder, **keys)


def script(home, *replies):
    """Each reply is used once, in order."""
    for reply in replies:
        home.reply(**{"times": 1} | reply)


def use_workflow(home, file):
    home.do("reconfigure", config={"routines": {"job": {"workflow": file}}})


def started(folder, *replies, **job):
    """`job` began a minute ago."""
    work = {"grant": "question"} if "workflow" in job else {"prompt": "Write the report."}
    config = {
        "ingest_gate": "builtin",
        "models": {"small": {"api": "openai", "model": "small"}},
        "bots": {"boss": {"chief": True}, "ada": {}, "bob": {}},
        "routines": {"job": {"every": "1d", "bot": "ada"} | work | job},
    }
    home = simulated(config, folder)
    script(home, *replies)
    home.advance("1d")
    home.advance("1m")
    return home


def stranded(home):
    use_workflow(home, "renamed.yaml")
    home.advance("10m")
    return home


def answered(home):
    home.command(Resolve(home.status()["approvals"][0]["ref"], "answer", "the canteen"))
    return home


def run_again(home):
    home.do("run", routine="job")
    home.advance("1m")
    return home


def frozen(home, *, exported=False):
    home.command(Freeze())
    if exported:
        home.command(Export())
    return home


def scenes(folder):
    def home(*replies, **job):
        return started(folder, *replies, **job)

    deploy, fail = {"tool": "deploy"}, {"fail": "fatal"}
    question = {"tool": "ask_person", "args": {"question": "Where?"}}
    return {
        "parked call": home(deploy, grant="review"),
        "parked question": home(question, grant="question"),
        "writing call": home(deploy, grant="act"),
        "wait": home(workflow="wait.yaml"),
        "ask": home(workflow="ask.yaml"),
        "approve": home(workflow="approve.yaml"),
        "running step": home(HANG, workflow="prompt.yaml"),
        "running command": home(HANG, workflow="command.yaml"),
        "parked step": home(deploy, workflow="prompt.yaml", grant="review"),
        "stranded wait": stranded(home(workflow="wait.yaml")),
        "stranded ask": stranded(home(workflow="ask.yaml")),
        "stranded answer": answered(stranded(home(workflow="ask.yaml"))),
        "stranded result": stranded(home({"text": "the report", "takes": "2m"}, workflow="prompt.yaml")),
        "reported": home(fail, {"text": "I will see to it."}),
        "report under way": home(fail, HANG),
        "recovered": run_again(home(fail, {"text": "I will see to it."}, {"text": "The report."})),
        "delegating": home(ASSIGN, HANG, bot="boss"),
        "frozen": frozen(home({"text": "The report."})),
        "freezing": frozen(home(deploy, grant="review")),
        "exported": frozen(home({"text": "The report."}), exported=True),
    }


def stored(home):
    why, store = home.why("job"), home.simulator.store
    return {
        "config": home.simulator.table,
        "now": home.now.isoformat(),
        "why": why,
        "tables": store.load().tables,
        "journal": list(store.journal())[::-1],
        "history": list(store.history())[::-1],
        "threads": {id: store.thread(id) for id in store.threads()},
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        content = {name: stored(home) for name, home in scenes(Path(folder)).items()}
    Path(sys.argv[1]).write_bytes(gzip.compress(json.dumps(content).encode(), mtime=0))
