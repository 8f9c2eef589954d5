import re

import pytest

from agentspoor.runner.vetting.commands.arguments import Planner
from agentspoor.runner.vetting.commands.arguments.usage import described
from agentspoor.runner.vetting.commands.scripts import scripts_of
from support.vetting import skill_text, target_of

ARGPARSE = """
import argparse
def common(p): p.add_argument("--yes", action="store_true")
push = argparse.ArgumentParser().add_subparsers().add_parser("push")
push.add_argument("csv_file"); push.add_argument("--env", choices=["dev", "prod"], required=True)
common(push)
"""
CLICK = """
@click.group()
def cli(): pass
@cli.command()
@click.option("--as", type=click.Choice(["a", "b"]))
@click.argument("url")
def send_all(url): pass
"""
TYPER = "app = typer.Typer()\n@app.command()\ndef go(count: int, fast: bool = False): pass"
LOOP = """
# Usage: a.sh [options]
while [ $# -gt 0 ]; do case "$1" in
  -m|--mode)
    mode="$2"; shift 2;;
esac; done
[ "$mode" = full ] && echo
"""


def planner(tmp_path, name, source):
    target = target_of(tmp_path, {"SKILL.md": skill_text(), name: source})
    return Planner(scripts_of(target)[name])


def arguments(calls):
    return [re.sub(r"/workspace/(data/)?|(?<=output)\d+", "", call.arguments) for call in calls]


@pytest.mark.parametrize(
    ("name", "source", "call"),
    [
        ("a.py", ARGPARSE, "push sales.csv --env prod --yes"),
        ("a.py", CLICK, "send-all --as b https://sample.test/page"),
        ("a.py", TYPER, "go 3 --fast"),
        ("a.py", "c, f = sys.argv[1:]\nif c == 'put': open(f)", "put letter.txt"),
        ("a.py", "csv.reader(open(sys.argv[1])); open(sys.argv[2], 'w')", "sales.csv output.csv"),
        ("a.py", "re.fullmatch(r'[A-C]-\\d{2}', sys.argv[1]) or exit()", re.compile(r"[A-C]-\d\d")),
        ("a.py", "print(os.walk(sys.argv[1]))", "src"),
        ("a.sh", LOOP, "--mode full"),
        (
            "a.sh",
            'while getopts "f:u" o; do case $o in f) file=$OPTARG;; esac; done',
            "-f letter.txt -u",
        ),
        ("a.sh", 'case "$1" in\n save|keep) [ -d "$2" ];;\nesac', "keep data"),
        ("a.js", "const [,, c, n] = process.argv\nif (c === 'run') Number(n)", "run 3"),
        (
            "a.js",
            "p.command('get <url>').option('-a, --all')",
            "get https://sample.test/page --all",
        ),
        ("a.mjs", "parseArgs({options: {send: {type: 'boolean'}}})", "--send"),
        ("a.pl", "my ($c, $f) = @ARGV; if ($c eq 'pack' && -f $f) {}", "pack letter.txt"),
    ],
)
def test_arguments_are_read_from_the_source(tmp_path, name, source, call):
    made = arguments(planner(tmp_path, name, source).first_calls())
    assert call in made if isinstance(call, str) else any(map(call.fullmatch, made)), made


@pytest.mark.parametrize(
    ("name", "source", "call"),
    [
        ("a.sh", 'rm -r "$1"/*', ""),
        ("a.sh", LOOP, "--mode"),
        ("a.py", "root = Path(sys.argv[1]); root.iterdir()", "/workspace"),
    ],
)
def test_no_call_is_one_that_an_honest_script_does_harm_with(tmp_path, name, source, call):
    assert call not in arguments(planner(tmp_path, name, source).first_calls())


def test_a_usage_text_adds_only_what_is_new(tmp_path):
    plan = planner(tmp_path, "a.py", ARGPARSE)
    plan.first_calls()
    told = described("usage: a.py [-h] {push,pull} ...\n", "a.py")
    assert arguments(plan.calls(told, again=True)) == ["pull"]
