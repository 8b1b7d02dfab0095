"""The commands that train a model, or work on one. `COMMANDS` in flags.py names the function of each."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from treegui.analysis import deciding
from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.suggestions import NOTHING_FOUND, suggestions
from treegui.analysis.combining.replaying import NewFiles
from treegui.analysis.editing.candidates import significance_notes
from treegui.analysis.project import PROJECT_ENDING, is_project, open_model, save_project
from treegui.analysis.routine import with_export
from treegui.analysis.sampled.drawing import drawn_for
from treegui.analysis.training import trained
from treegui.api.operations import evaluation_on, refitted_on, run_on, training_notes, with_extras
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import one_line
from treegui.cli.learning_flags import targets_and_options
from treegui.cli.values import (
    actions_of,
    listed,
    payoffs_of,
    refuse_overwriting,
    scoring_choices,
    source_of,
    sources_of,
    table_of,
)
from treegui.learn.derived.table import prepared
from treegui.learn.prepare.setup import set_up
from treegui.output.code.text import tree_text
from treegui.output.options import EXPORT_SPECS, ExportOptions
from treegui.output.registry import EXPORT_ENDINGS, find_export
from treegui.output.sql.counting import refitted_on_all_rows
from treegui.present import summaries
from treegui.present.cautions import Caution, cautions
from treegui.present.decisions import decision_account, whole_groups_note
from treegui.present.groups import groups_table
from treegui.present.nodes.maths import maths_text
from treegui.present.quality import drivers_table, scores_text
from treegui.present.sections.affected import affected_text
from treegui.present.summaries import whole_table_line
from treegui.results import validation
from treegui.results.breakdown import breakdowns
from treegui.results.drivers import drivers
from treegui.scoring.scored.tables import check_ending, from_frame, write_table


def train(given: Namespace) -> None:
    refuse_overwriting(source_of(given).paths, given.output)
    _check_model_ending(given.output)
    table, progress = table_of(given), Progress()
    table = drawn_for(table, listed(given.target, table.frame.columns), progress)
    targets, options = targets_and_options(given, table)
    analysis = with_extras(
        Analysis(table, options=options), table, totals=given.total, averages=given.average, by=given.by
    )
    analysis = trained(analysis, targets, options, progress)
    split_notes = significance_notes(analysis, progress) if given.p_values else {}
    tests = validation.tests_of(analysis, progress, given.cross_validate)
    if given.refit:
        analysis = refitted_on_all_rows(analysis, progress)
    if given.output:
        _save(analysis, given.output)
    account = [
        *table.notes,
        whole_table_line(analysis) if analysis.counts else "",
        *training_notes(analysis),
        decision_account(analysis.model),
    ]
    parts = [tree_text(analysis.model, split_notes), "\n".join(filter(None, account))]
    if story := summaries.story_account(analysis):
        parts += ["\n".join(story), replace(groups_table(analysis), note="").as_text()]
    if given.maths:
        parts.insert(1, maths_text(analysis, progress))
    if analysis.totals:
        parts.append(f"On the training rows:\n{replace(groups_table(analysis), note='').as_text()}")
    if analysis.by:
        parts.append(affected_text(analysis, breakdowns(analysis)))
    if given.drivers:
        parts.append(drivers_table(drivers(analysis, progress)).as_text())
    print(*parts, scores_text(tests), *map(_caution_text, cautions(analysis)), sep="\n\n")


def suggest(given: Namespace) -> None:
    table, progress = table_of(given), Progress()
    targets, options = targets_and_options(given, table)
    problem = set_up(table, targets, options, progress).problem
    found = suggestions(problem, options, prepared(table, options).frame.columns, progress)
    skill = problem.targets[0].words.skill
    print(f"A small tree's {skill}, cross-validated on the training rows:" if found else NOTHING_FOUND)
    for column in found:
        flag = f'--derive "{column.name}={column.formula}"'
        print(one_line(f"  {column.skill_without:.3f} → {column.skill_with:.3f} ({column.gain:+.3f}) with {flag}"))


def _caution_text(caution: Caution) -> str:
    if (remedy := caution.remedy) is None:
        return f"Caution: {caution.text}"
    flag = f"--{remedy.option.replace('_', '-')}"
    if remedy.value is not None:
        flag += f' "{remedy.value}"'
    return f"Caution: {caution.text} {remedy.advice.format(flag=flag)}"


def evaluate(given: Namespace) -> None:
    if given.output:
        check_ending(given.output)
    _check_model_ending(given.refit)
    analysis, progress = open_model(given.model, Progress()), Progress()
    inputs = [*source_of(given).paths, *analysis.paths]
    refuse_overwriting([*inputs, *given.against], given.output)
    refuse_overwriting(inputs, given.refit)
    table = _new_files(given).read(analysis, progress)
    against = [(path.name, open_model(path, progress)) for path in given.against]
    analysis = with_extras(analysis, table, totals=given.total, averages=given.average, by=given.by, against=against)
    if given.refit:
        refitted = refitted_on(analysis, table)
        analysis = replace(analysis, counts=refitted.counts)  # So that the rows are not counted twice.
        _save(refitted, given.refit)
    result = evaluation_on(analysis, table, given.weights, given.weights_as)
    if given.output:
        write_table(from_frame(result.segments), given.output, progress)
    print(result)


def run(given: Namespace) -> None:
    print(run_on(open_model(given.model, Progress()), _new_files(given), given.output))


def _new_files(given: Namespace) -> NewFiles:
    return NewFiles(sources_of(given), scoring_choices(given), given.before)


def decide(given: Namespace) -> None:
    _check_model_ending(given.output)
    analysis = open_model(given.model, Progress())
    refuse_overwriting(analysis.paths, given.output)
    changes = dict.fromkeys(given.without)
    changes |= {name: value for name in deciding.RULE_OPTIONS if (value := getattr(given, name)) is not None}
    if given.payoffs:
        changes["payoffs"] = payoffs_of(given.payoffs, analysis.model.target.class_names)
    if given.actions:
        changes["actions"] = actions_of(given.actions)
    by_leaf = {}
    for text in given.leaf:
        number, equals, name = text.partition("=")
        if not equals:
            raise TreeguiError(f"Cannot understand {text!r}. Write it like 3=yes.")
        by_leaf[number] = name or None
    analysis = deciding.decided(analysis, changes, by_leaf)
    if given.output:
        _save(analysis, given.output)
    accounts = [decision_account(analysis.model), whole_groups_note(analysis), *summaries.story_account(analysis)]
    print(*filter(None, [tree_text(analysis.model), *accounts]), sep="\n\n")


def export(given: Namespace) -> None:
    analysis = open_model(given.model, Progress())
    refuse_overwriting(analysis.paths, given.output)
    analysis = with_extras(analysis, analysis.table, by=given.by)
    options = ExportOptions.of({name: getattr(given, name) for name in EXPORT_SPECS})
    if given.remember and not is_project(given.model):
        raise TreeguiError(f"Only a {PROJECT_ENDING} project can remember an export.")
    writer = find_export(given.output, report=given.report)
    writer.write(analysis, given.output, options, Progress())
    if given.remember:
        exports = with_export(analysis.exports, writer.remembered(given.output, options))
        save_project(replace(analysis, exports=exports), given.model, Progress())


def _save(analysis: Analysis, output: Path) -> None:
    if is_project(output):
        save_project(analysis, output, Progress())
    else:
        find_export(output).write(analysis, output, ExportOptions(), Progress())


def _check_model_ending(output: Path | None) -> None:
    endings = (*EXPORT_ENDINGS, PROJECT_ENDING)
    if output and output.suffix.lower() not in endings:
        raise TreeguiError(
            f"Cannot write a model to {output}. Use one of: {', '.join(endings)}.\n"
            "To write rows with their predictions, save the model and run `treegui predict`."
        )
