"""`treegui predict`. It has a module of its own, so that scoring a file loads nothing that it does not need."""

import sys
from argparse import Namespace

from treegui.base.progress import Progress
from treegui.cli.values import refuse_overwriting, scoring_choices, source_of, sources_of
from treegui.model.predictor import Predictor
from treegui.model.stored.json_form import read_model
from treegui.scoring.ranking import Top
from treegui.scoring.scored.files import as_it_came, write_scored
from treegui.scoring.scored.scoring import Scored, score_file
from treegui.scoring.scored.tables import check_ending, lines_of


def predict(given: Namespace) -> None:
    if given.output:
        check_ending(given.output)
    if not given.overwrite:
        refuse_overwriting(source_of(given).paths, given.output, advice="Choose another name or pass --overwrite.")
    top, progress = None if given.top is None else Top.of(given.top), Progress()
    model, scored = _scored(given, progress)
    if top:
        scored = scored.top(model, top)
    if given.output:
        write_scored(scored, given.output, progress)
    else:
        sys.stdout.buffer.writelines(lines_of(as_it_came(scored), progress))
        sys.stdout.buffer.flush()
    print(*scored.summary, sep="\n", file=sys.stdout if given.output else sys.stderr)


def _scored(given: Namespace, progress: Progress) -> tuple[Predictor, Scored]:
    """Only a project has steps to repeat on the new files, and the code for those is slow to load."""
    choices, may_sample = scoring_choices(given), bool(given.sample)
    if given.model.suffix.lower() == ".json":
        model = read_model(given.model)
        return model, score_file(model, source_of(given), choices, progress, may_sample)

    from treegui.analysis.combining.replaying import NewFiles
    from treegui.analysis.project import open_model

    analysis = open_model(given.model, progress)
    new = NewFiles(sources_of(given), choices, given.before).replayed(analysis, progress)
    refuse_overwriting(set(new.source.paths) - set(source_of(given).paths), given.output)
    return analysis.model, new.scored(analysis, progress, may_sample)
