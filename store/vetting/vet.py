"""Examines targets side by side, and loads each one's trials as soon as it is done."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from ...core.home import home
from ...queries.vetting.dossier import Dossier
from ...runner.vetting.stage import Setting
from ...runner.vetting.target import Target
from ..store import Store
from .dossiers import Dossiers
from .examination import Examined, ModelTrial, examine


def vet(
    store: Store,
    setting: Setting,
    targets: Sequence[Target],
    *,
    jobs: int,
    model: ModelTrial | None = None,
    fresh: bool = False,
    progress: Callable[[str], None] = lambda _: None,
) -> list[Dossier]:
    """In the order of the targets. A model's trial differs each time, so it is never reused."""
    kept = Dossiers.under(home() / "vetted", setting)
    found = {} if fresh or model else dict(_reusable(store, kept, targets))
    waiting = {t.fingerprint: t for t in targets if t.fingerprint not in found}
    for target, examined in examine_all([*waiting.values()], setting, jobs, model):
        store.ingest(examined.folders)
        found[target.fingerprint] = examined.dossier
        if examined.is_whole and not model:
            kept.keep(target, examined.dossier)
        progress(f"Vetted {target.name} ({len(found)} of {len(targets)})")
    return [_as_given(found[target.fingerprint], target) for target in targets]


def examine_all(
    targets: Sequence[Target], setting: Setting, jobs: int, model: ModelTrial | None = None
) -> Iterator[tuple[Target, Examined]]:
    """As each is done."""
    with ThreadPoolExecutor(jobs) as pool:
        futures = {pool.submit(examine, target, setting, model): target for target in targets}
        try:
            for future in as_completed(futures):
                yield futures[future], future.result()
        except BaseException:
            setting.interrupts.cancel.set()
            setting.interrupts.abort.set()
            pool.shutdown(cancel_futures=True)
            raise


def _reusable(
    store: Store, kept: Dossiers, targets: Sequence[Target]
) -> Iterator[tuple[str, Dossier]]:
    for target in targets:
        if dossier := kept.find(target):
            stored = {each.run for each in store.runs(f"vet-{target.name}").runs}
            if stored.issuperset(trial.run for trial in dossier.trials):
                yield target.fingerprint, dossier


def _as_given(dossier: Dossier, target: Target) -> Dossier:
    """The same files may have been tried under another path."""
    texts = {file: text.content for file, text in target.texts.items()}
    names = {"path": target.path, "shown": target.shown, "arguments": list(target.arguments)}
    return dossier.model_copy(update={**names, "texts": texts})
