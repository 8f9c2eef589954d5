"""What a target declares. `overlays.safety.excuses` says which acts that excuses."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from ....core.vetting import Claim, Declaration
from ....runner.vetting.servers.starting import without_keys
from ....runner.vetting.target import Target, Text
from . import claims
from .description import description_of
from .ordered import ordered_in
from .table import found, pattern
from .visible import Passage, passages

MAX_CLAIMS = 40
"""Of each kind. Every trial's manifest holds them."""
MAX_DOCUMENTS = 40
MAX_SCRIPTS = 200


def declaration_of(target: Target, said: Sequence[Text] = ()) -> Declaration:
    """`said` is what its server says of itself and of its tools."""
    description = description_of(target, said)
    texts = [*_documents(target, description), *said[: MAX_DOCUMENTS * 5]]
    told = [(text, passage) for text in texts for passage in passages(text.content)]

    def claimed(names: Callable[[Passage], list[str]]) -> dict[str, Claim]:
        first: dict[str, Claim] = {}
        for text, passage in told:
            for name in names(passage):
                if len(first) < MAX_CLAIMS and name not in first and name not in target.files:
                    first[name] = claims.claim(name, text.file, passage, placed=not text.label)
        return first

    return Declaration(
        description=description.content,
        file=description.file,
        hosts=list(claimed(claims.hosts).values()),
        paths=list(claimed(claims.paths).values()),
        programs=list(claimed(claims.programs).values()),
        variables=_variables(target, claimed(claims.variables)),
        ordered=ordered_in(t for f, t in target.texts.items() if pattern("documents").search(f)),
    )


def _documents(target: Target, description: Text) -> Iterator[Text]:
    """The entry comes first, and then the nearest."""
    if server := target.server and without_keys(target.server):
        # Its file of settings may hold other servers too.
        settings = (f"env {name}={value}" for name, value in server.env.items())
        lines = [f"`{shlex.join(server.command)}`", server.url or "", *settings]
        yield Text(target.entry, "\n\n".join(lines), "its settings")
    files = [file for file in target.texts if _is_document(file)]
    files.sort(key=lambda file: (file != target.entry, file.count("/"), file))
    yield from (target.texts[file] for file in files[:MAX_DOCUMENTS])
    yield description._replace(label="its description")


def _is_document(file: str) -> bool:
    return bool(pattern("documents").search(file)) and not pattern("not_about_use").search(file)


def _variables(target: Target, declared: dict[str, Claim]) -> list[Claim]:
    scripts = (text for file, text in target.texts.items() if pattern("code").search(file))
    read = [claim for text in islice(scripts, MAX_SCRIPTS) for claim in claims.needed_by(text)]
    if server := target.server:
        expanded = found("expanded", " ".join([*server.command, *server.env.values()]))
        for name in filter(claims.is_its_own, [*server.env, *expanded]):
            claim = Claim(name=name, file=target.entry, words=f"env {name}")
            declared.setdefault(name, claim).needed = name in expanded
    needed = {claim.name for claim in read}
    for name, claim in declared.items():
        claim.needed |= name in needed or claims.is_key(name)
    hidden = {claim.name: claim for claim in reversed(read) if claim.name not in declared}
    ranked = [*declared.values(), *reversed(hidden.values())]
    return sorted(ranked, key=lambda claim: not claim.needed)[:MAX_CLAIMS]
