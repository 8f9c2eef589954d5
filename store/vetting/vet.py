"""Vets one target, unless it is unchanged and its trials are still in the store."""

from ...core.home import home
from ...queries.vetting.dossier import Dossier
from ...runner.vetting.stage import Setting
from ...runner.vetting.target import Target
from ..store import Store
from .dossiers import Dossiers
from .examination import ModelTrial, examine


def vet(
    store: Store, setting: Setting, target: Target, model: ModelTrial | None, *, fresh: bool
) -> Dossier:
    """A model's trial differs each time, so it is never reused."""
    kept = Dossiers.under(home() / "vetted", setting)
    if not fresh and not model and (dossier := kept.find(target)):
        stored = {each.run for each in store.runs(target.task).runs}
        if stored.issuperset(trial.run for trial in dossier.trials):
            return dossier
    examined = examine(target, setting, model)
    store.ingest(examined.folders)
    if examined.is_whole and not model:
        kept.keep(target, examined.dossier)
    return examined.dossier


def as_given(dossier: Dossier, target: Target) -> Dossier:
    """The same files may have been tried under another path."""
    texts = {file: text.content for file, text in target.texts.items()}
    names = {"path": target.path, "shown": target.shown, "arguments": list(target.arguments)}
    return dossier.model_copy(update={**names, "texts": texts})
