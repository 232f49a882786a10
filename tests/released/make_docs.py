"""Records what a release's docs show. From its root, with it on PYTHONPATH: python make_docs.py FOLDER."""

import inspect
import json
import re
import sys
import zipfile
from importlib import import_module
from pathlib import Path

import framework
from framework.base.construction import schema_of
from framework.config import GROUPS, Composer
from framework.hooks import Hooks
from framework.registry import KINDS, registry
from tests.docs.pages import PAGES, examples

MODULES = ("framework", "framework.compiled", "framework.testing")
# An environment that each evaluator fits.
MEASURED = {
    "accuracy": "sums",
    "episodes": "maze",
    "exploitability": "matching_pennies",
    "match": "tic_tac_toe",
    "maze_trials": "maze",
    "regret": "bandit",
    "tournament": "tic_tac_toe",
}


def parameters(thing):
    """The names of a function's or a dataclass's arguments, in order."""
    if not (inspect.isfunction(thing) or hasattr(thing, "__dataclass_fields__")):
        return []
    listed = inspect.signature(thing).parameters.values()
    return [own.name for own in listed if own.kind in (own.POSITIONAL_ONLY, own.POSITIONAL_OR_KEYWORD)]


def python_names(words):
    names = {f"framework.hooks:Hooks.{name}": own for name, own in vars(Hooks).items() if name in words}
    for module in map(import_module, MODULES):
        for name in getattr(module, "__all__", words & vars(module).keys()):
            thing = getattr(module, name)
            if module is not framework and name not in words:
                continue
            if hasattr(module, "__all__") or getattr(thing, "__module__", "") == module.__name__:
                names[f"{module.__name__}:{name}"] = thing
                if inspect.isclass(thing) and thing.__module__.startswith("framework"):
                    members = words & vars(thing).keys()
                    names |= {f"{module.__name__}:{name}.{own}": getattr(thing, own) for own in members}
    return {name: parameters(names[name]) for name in sorted(names) if "._" not in name}


def metrics(evaluator):
    options = {"entrants": {"other": "random"}} if evaluator == "tournament" else {}
    env = framework.make("env", MEASURED[evaluator])
    return sorted(framework.make("evaluator", evaluator, **options).metric_names(env))


def options(kind, name):
    return sorted(schema_of(registry().find(kind, name)).model_fields)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    code = re.findall(r"```.*?```|`[^`\n]*`", "".join(page.read_text("utf-8") for page in PAGES), re.DOTALL)
    record = {
        "python": python_names(set(re.findall(r"\w+", " ".join(code)))),
        "choices": {group: Composer().options(group) for group in GROUPS},
        "options": {kind: {name: options(kind, name) for name in registry().offers[kind]} for kind in KINDS},
        "metrics": {evaluator: metrics(evaluator) for evaluator in MEASURED},
        "examples": {
            page.stem: [[own.kind, own.text] for own in examples(page) if own.kind not in ("excerpt", "text")]
            for page in PAGES
            if page.parent.name != "docs" or page.name != "README.md"
        },
    }
    text = re.sub(r"\n {3,}|\n  (?=[]}])", "", json.dumps(record, indent=1))  # a line for each entry
    (folder / "docs.json").write_text(text + "\n", "utf-8")
    with zipfile.ZipFile(folder / "tutorial.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(Path("docs/example").rglob("*")):
            if path.suffix in (".py", ".yaml"):
                archive.write(path, path.relative_to("docs/example"))
