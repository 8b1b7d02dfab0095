"""What each command does."""

import json
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from treegui.analysis import deciding
from treegui.analysis.analysis import Analysis
from treegui.analysis.binding import judged_on
from treegui.analysis.columns.column_totals import totals_named
from treegui.analysis.columns.suggestions import NOTHING_FOUND, skill_name, suggestions
from treegui.analysis.combining.replaying import Replay, read_new, with_new_files
from treegui.analysis.editing.significance import significance_notes
from treegui.analysis.kept_models import kept_as
from treegui.analysis.project import PROJECT_ENDING, is_project, load_project, model_alone, save_project
from treegui.analysis.routine import with_export
from treegui.analysis.sampled.drawing import drawn_for
from treegui.analysis.training import trained
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import count, one_line
from treegui.cli.combining import combine
from treegui.cli.learning_flags import options_of
from treegui.cli.values import (
    actions_of,
    keep_safe,
    listed,
    payoffs_of,
    read_choices,
    scoring_choices,
    source_of,
    sources_of,
)
from treegui.learn.derived.table import prepared
from treegui.learn.prepare.setup import set_up
from treegui.learn.prepare.suitability import require_named
from treegui.output.code.text import tree_text
from treegui.output.month import latest_source, write_month
from treegui.output.options import EXPORT_SPECS, ExportOptions
from treegui.output.registry import EXPORT_ENDINGS, find_export
from treegui.output.sql.counting import counted_if_possible, refitted_on_all_rows
from treegui.present import summaries
from treegui.present.cautions import Caution, cautions
from treegui.present.decisions import decision_account, whole_groups_note
from treegui.present.evaluation import evaluated
from treegui.present.groups import groups_table
from treegui.present.nodes.maths import maths_text
from treegui.present.quality import drivers_table, scores_text
from treegui.present.sections.affected import affected_text
from treegui.present.whole_table import whole_table_line
from treegui.results import validation
from treegui.results.breakdown import breakdowns, broken_down_by
from treegui.results.drivers import drivers
from treegui.scoring.ranking import Top
from treegui.scoring.scored.files import as_it_came, write_scored
from treegui.scoring.scored.scoring import score_file
from treegui.scoring.scored.tables import check_ending, from_frame, lines_of, write_table
from treegui.table.read import Table, open_table
from treegui.table.sources.source import Source
from treegui.table.summary import summarise


def run(given: Namespace) -> None:
    commands = {
        "inspect": _inspect,
        "combine": combine,
        "train": _train,
        "suggest": _suggest,
        "predict": _predict,
        "evaluate": _evaluate,
        "run": _run,
        "decide": _decide,
        "export": _export,
    }
    commands[given.command](given)


def _table(given: Namespace, progress: Progress) -> Table:
    return open_table(source_of(given), replace(read_choices(given), may_sample=True), progress)


def _inspect(given: Namespace) -> None:
    table = _table(given, Progress())
    columns = [summarise(column) for _, column in table.frame.items()]
    if given.json:
        about = [{"name": column.name, "kind": column.kind, "blanks": column.blanks} for column in columns]
        print(json.dumps({"rows": len(table.frame), "columns": about}))
        return
    found = table.found
    how = {
        "sheet": found.sheet,
        "encoding": found.encoding,
        "separator": found.separator,
        "header row": found.header_row,
    }
    print(f"{table.name}: {count(len(table.frame), 'row')}, {count(len(columns), 'column')}")
    print(", ".join(f"{name} {value!r}" for name, value in how.items() if value is not None))
    if len(table.sheets) > 1:
        print(f"sheets: {', '.join(map(repr, table.sheets))}")
    width = max(len(column.name) for column in columns)
    for column in columns:
        blanks = count(column.blanks, "blank")
        print(f"  {one_line(column.name):<{width}}  {column.kind_name:<11}  {blanks:>14}  {column.extent}".rstrip())
    for note in table.notes:
        print(note)


def _train(given: Namespace) -> None:
    keep_safe(source_of(given).paths, given.output)
    _check_model_ending(given.output)
    table = _table(given, progress := Progress())
    table = drawn_for(table, listed(given.target, table.frame.columns), progress)
    options = options_of(given, table)
    require_named(options, table)
    names = prepared(table, options).frame.columns.tolist()
    totals = totals_named(prepared(table, options), given.total, given.average)
    analysis = trained(Analysis(table, totals=totals), listed(given.target, names), options, progress)
    analysis = broken_down_by(analysis, table, given.by)
    split_notes = significance_notes(analysis, progress) if given.p_values else {}
    tests = validation.tests_of(analysis, progress, given.cross_validate)
    if given.refit:
        analysis = refitted_on_all_rows(analysis, progress)
    if given.output:
        _save(analysis, given.output, progress)
    account = [
        *table.notes,
        summaries.rows_account(analysis.required_setup),
        whole_table_line(analysis) if analysis.counts else "",
        summaries.columns_account(analysis.required_setup),
        summaries.rounding_account(analysis),
        decision_account(analysis.model),
    ]
    parts = [tree_text(analysis.model, split_notes), "\n".join(filter(None, account))]
    if story := summaries.story_account(analysis):
        parts += ["\n".join(story), replace(groups_table(analysis), note="").as_text()]
    if given.maths:
        parts.insert(1, maths_text(analysis, progress))
    if totals:
        parts.append(f"On the training rows:\n{replace(groups_table(analysis), note='').as_text()}")
    if analysis.by:
        parts.append(affected_text(analysis, breakdowns(analysis)))
    if given.drivers:
        parts.append(drivers_table(drivers(analysis, progress)).as_text())
    print(*parts, scores_text(tests), *map(_caution_text, cautions(analysis)), sep="\n\n")


def _suggest(given: Namespace) -> None:
    table = _table(given, progress := Progress())
    options = options_of(given, table)
    require_named(options, table)
    names = prepared(table, options).frame.columns.tolist()
    problem = set_up(table, listed(given.target, names), options, progress).problem
    found = suggestions(problem, options, names, progress)
    print(f"A small tree's {skill_name(problem)}, cross-validated on the training rows:" if found else NOTHING_FOUND)
    for column in found:
        flag = f'--derive "{column.name}={column.formula}"'
        print(one_line(f"  {column.skill_without:.3f} → {column.skill_with:.3f} ({column.gain:+.3f}) with {flag}"))


def _save(analysis: Analysis, output: Path, progress: Progress) -> None:
    if output.suffix.lower() == PROJECT_ENDING:
        save_project(analysis, output, progress)
    else:
        find_export(output).write(analysis, output, ExportOptions(), progress)


def _caution_text(caution: Caution) -> str:
    if (remedy := caution.remedy) is None:
        return f"Caution: {caution.text}"
    flag = f"--{remedy.option.replace('_', '-')}"
    if remedy.value is not None:
        flag += f' "{remedy.value}"'
    return f"Caution: {caution.text} To {remedy.purpose}, add {flag}."


def _predict(given: Namespace) -> None:
    if given.output:
        check_ending(given.output)
    if not given.overwrite:
        keep_safe(source_of(given).paths, given.output, advice="Choose another name or pass --overwrite.")
    top = None if given.top is None else Top.of(given.top)
    analysis, progress = _opened(given.model), Progress()
    new = _replayed(analysis, given, progress)
    keep_safe(set(new.source.paths) - set(source_of(given).paths), given.output)
    scored = score_file(analysis.model, new.source, new.choices, progress, may_sample=bool(given.sample))
    if top:
        scored = scored.top(analysis.model, top)
    if given.output:
        write_scored(scored, given.output, progress)
    else:
        sys.stdout.buffer.writelines(lines_of(as_it_came(scored), progress))
        sys.stdout.buffer.flush()
    print(*new.account, *scored.summary, sep="\n", file=sys.stdout if given.output else sys.stderr)


def _evaluate(given: Namespace) -> None:
    if given.output:
        check_ending(given.output)
    keep_safe(source_of(given).paths, given.output)
    analysis, progress = _opened(given.model), Progress()
    keep_safe(analysis.paths, given.output)
    table = read_new(analysis, _replayed(analysis, given, progress), progress)
    analysis = replace(analysis, totals=totals_named(table, given.total, given.average) or analysis.totals)
    analysis = broken_down_by(analysis, table, given.by)
    for path in given.against:
        keep_safe([path], given.output)
        analysis = replace(analysis, kept=kept_as(replace(_opened(path), kept=analysis.kept), path.name).kept)
    if given.refit:
        _check_model_ending(given.refit)
        keep_safe([*source_of(given).paths, *analysis.paths], given.refit)
        refitted = refitted_on_all_rows(judged_on(analysis, table, progress), progress)
        analysis = replace(analysis, counts=refitted.counts)  # So that the rows are not counted twice.
        _save(refitted, given.refit, progress)
    result = evaluated(
        analysis, table, progress, count_all=counted_if_possible, weights=given.weights, weights_as=given.weights_as
    )
    if given.output:
        write_table(from_frame(result.segments), given.output, progress)
    print(result)


def _run(given: Namespace) -> None:
    analysis, progress = _opened(given.model), Progress()
    table = read_new(analysis, _replayed(analysis, given, progress, latest_source(given.output)), progress)
    print(write_month(judged_on(analysis, table, progress), given.output, progress))


def _replayed(analysis: Analysis, given: Namespace, progress: Progress, latest: Source | None = None) -> Replay:
    return with_new_files(analysis, sources_of(given), scoring_choices(given), progress, given.before, latest)


def _decide(given: Namespace) -> None:
    _check_model_ending(given.output)
    analysis = _opened(given.model)
    keep_safe(analysis.paths, given.output)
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
        _save(analysis, given.output, Progress())
    accounts = [decision_account(analysis.model), whole_groups_note(analysis), *summaries.story_account(analysis)]
    print(*filter(None, [tree_text(analysis.model), *accounts]), sep="\n\n")


def _export(given: Namespace) -> None:
    analysis = _opened(given.model)
    keep_safe(analysis.paths, given.output)
    analysis = broken_down_by(analysis, analysis.table, given.by)
    options = ExportOptions.of({name: getattr(given, name) for name in EXPORT_SPECS})
    if given.remember and not is_project(given.model):
        raise TreeguiError(f"Only a {PROJECT_ENDING} project can remember an export.")
    export = find_export(given.output, report=given.report)
    export.write(analysis, given.output, options, Progress())
    if given.remember:
        exports = with_export(analysis.exports, export.remembered(given.output, options))
        save_project(replace(analysis, exports=exports), given.model, Progress())


def _opened(path: Path) -> Analysis:
    return load_project(path, Progress()) if is_project(path) else model_alone(path)


def _check_model_ending(output: Path | None) -> None:
    endings = (*EXPORT_ENDINGS, PROJECT_ENDING)
    if output and output.suffix.lower() not in endings:
        raise TreeguiError(
            f"Cannot write a model to {output}. Use one of: {', '.join(endings)}.\n"
            "To write rows with their predictions, save the model and run `treegui predict`."
        )
