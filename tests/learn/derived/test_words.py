from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.random_texts import comments, made_up_words, with_word
from tests.support import analyse, conditions, yes_or_no
from treegui import TreeguiError
from treegui.analysis.editing import edits
from treegui.analysis.project import load_project, save_project
from treegui.analysis.training import retrained
from treegui.base.progress import Progress
from treegui.cli import main
from treegui.learn.derived import text_parts
from treegui.learn.evidence import Evidence
from treegui.model.tree import Split
from treegui.results.validation import cross_validated


def table(phrases, size=600, seed=0, others=("the usual",)):
    """Those who left wrote one of the phrases."""
    random = np.random.default_rng(seed)
    is_told = random.random(size) < 0.3
    said = [random.choice(phrases if told else others) for told in is_told]
    texts = [
        f"{start[:-1]} {phrase} {end.lower()}"
        for start, phrase, end in zip(comments(random, size), said, comments(random, size), strict=True)
    ]
    return pd.DataFrame({"Comment": texts, "age": random.integers(18, 80, size), "left": yes_or_no(is_told)})


def offered(frame, **options):
    features = analyse(frame, "left", words=["Comment"], algorithm="cart", **options).problem.features
    return [feature.name.removeprefix("Comment ") for feature in features if feature.is_text_part]


def test_words_are_off_until_asked_for_and_then_match_whole():
    frame = table(["refund", "REFUND!", "(refund)"], others=["ok"] + ["fine"] * 30)
    assert "Comment" not in treegui.train(frame, "left").to_text()
    model = treegui.train(frame, "left", words="comment")
    assert model.n_leaves == 2 and "Comment mentions refund → yes" in model.to_text()
    rows = pd.DataFrame({"Comment": ["Refund", "a\nrefund.", "refund's", "refunded", "nonrefund", "", None]})
    assert model.predict(rows).tolist() == ["yes"] * 3 + ["no"] * 4


@pytest.mark.parametrize(
    ("phrases", "word"),
    [
        (["返金して", "早く返金を", "全額返金"], "返金"),
        (["我要退款", "请退款吧", "退款太慢"], "退款"),
        (["キャンセルします", "注文をキャンセル"], "キャンセル"),
    ],
)
def test_japanese_and_chinese_have_runs_of_characters(phrases, word):
    random = np.random.default_rng(0)
    is_told, stock = (
        random.random(600) < 0.3,
        ["商品が届いた", "很好用", "ありがとう", "サイズ", "包装不错", "注文します", "早く"],
    )
    texts = [
        "".join(random.permutation([*random.choice(stock, 3), random.choice(phrases if told else stock)]))
        for told in is_told
    ]
    analysis = analyse(pd.DataFrame({"Comment": texts, "left": yes_or_no(is_told)}), "left", words=["Comment"])
    assert conditions(analysis) == [f"Comment does not mention {word}", f"Comment mentions {word}"]


@pytest.mark.parametrize("algorithm", ["guided", "chaid", "cart", "scorecard"])
def test_noise_gives_no_split(algorithm):
    for seed in range(3):
        random = np.random.default_rng(seed)
        texts = comments(random, 1500, np.array(made_up_words(random, 300)))
        frame = pd.DataFrame({"Comment": texts, "left": yes_or_no(random.random(1500) < 0.3)})
        analysis = analyse(frame, "left", words=["Comment"], algorithm=algorithm)
        assert analysis.model.n_splits == 0 and "No word of 'Comment'" in analysis.setup.notes[0]


def test_a_split_is_tested_against_every_word_that_was_tried():
    problem = analyse(table(["refund"], others=["fine"]), "left", words=["Comment"]).problem
    test = Evidence(problem).of_split(Split(0, (0.0, 1.0), (0, 1)))
    assert np.exp(test.log_ways) == pytest.approx(26)  # The plain words, and refund.


@pytest.mark.parametrize(
    "phrase", ["Priya", "PRIYA", "Mr okafor", "@priya", "priya@example", ". Priya", "田中さん", "王先生"]
)
def test_a_name_is_never_asked_about(phrase):
    assert not any(
        name in word.lower()
        for word in offered(table([phrase], others=["fine"]))
        for name in ("priya", "okafor", "田", "中", "王")
    )


def test_nor_is_the_name_in_a_rows_own_identifier_or_a_word_of_few_rows_or_of_few_people():
    frame = table(["smith"], others=["fine"])
    first_names = pd.Series(made_up_words(np.random.default_rng(0), 600)).str.title()
    assert "mentions smith" in offered(frame)
    assert "mentions smith" not in offered(
        frame.assign(Name=first_names + np.where(frame.left == "yes", " Smith", " Lee"))
    )
    accounts = np.where(frame.left == "yes", np.arange(600) % 15, 100 + np.arange(600) // 2)
    assert "mentions smith" not in offered(frame.assign(account=accounts), holdout_by="account")
    few = pd.concat([frame[frame.left == "no"], frame[frame.left == "yes"][:19]])
    assert "mentions smith" not in offered(few, holdout=0)


@pytest.mark.parametrize("phrases", [["Priya", "priya"], ["ms priya", *["priya"] * 5]])
def test_a_name_is_known_although_many_type_it_in_lower_case(phrases):
    assert "mentions priya" not in offered(table(phrases, others=["fine"]))


def test_a_name_that_is_always_in_lower_case_is_known_by_its_place_or_by_a_column_of_staff():
    frame = table(["spoke to priya about a refund"], others=["spoke to Tom", "spoke to Ahmed", "asked about a box"])
    assert "mentions priya" not in offered(frame) and offered(frame) != ["is blank"]
    frame = table(["priya"], others=["fine"])
    agents = np.random.default_rng(0).choice(["Priya Shah", "Tom Lee", "Ahmed Ali"], len(frame))
    assert "mentions priya" not in offered(frame.assign(Agent=agents), ignore=["Agent"])


def test_each_fold_chooses_its_own_words(monkeypatch):
    analysis, seen = analyse(table(["refund"]), "left", words=["Comment"], algorithm="cart"), []
    sample = text_parts._sample
    monkeypatch.setattr(text_parts, "_sample", lambda column, rows: seen.append(rows.rows) or sample(column, rows))
    cross_validated(analysis, Progress())
    times = np.bincount(np.concatenate(seen), minlength=600)
    assert set(times[analysis.problem.rows]) == {4} and not times[analysis.setup.held_out].any()


def test_german_nouns_are_no_names():
    assert "mentions Erstattung" in offered(table(["eine Erstattung", "und Erstattung"], others=["eine", "und"]))


def test_only_training_rows_choose_the_words():
    frame = table(["fine"], others=["fine"]).assign(day=pd.date_range("2024-01-01", periods=600))
    frame["Comment"] = with_word(
        np.random.default_rng(0), frame.Comment, "refund", (frame.left == "yes") & (frame.index >= 450)
    )
    assert offered(frame, holdout_by="day") == ["is blank"]


def test_what_has_no_words_is_refused():
    frame = table(["refund"]).assign(Name=[f"Ann Lee{number}" for number in range(600)])
    for column, reason in [("age", "holds no text"), ("Name", "people's names"), ("Coment", "Comment")]:
        with pytest.raises(TreeguiError, match=reason):
            treegui.train(frame, "left", words=[column])
    with pytest.raises(TreeguiError, match="option words"):
        treegui.train(frame[["Comment", "left"]], "left")


def test_a_split_by_hand_outlasts_its_words_fall_and_a_project_keeps_it(tmp_path):
    frame = table(["refund"], others=["fine"])
    analysis = edits.with_split(analyse(frame, "left", words=["Comment"]), 0, Split(0, (0.0, 1.0), (1, 0)), Progress())
    again = retrained(analysis, replace(analysis.options, where=["age < 22"]), Progress())  # Too few rows for a word.
    assert conditions(again)[0] == "Comment mentions refund"
    save_project(again, tmp_path / "p.treegui", Progress())
    opened = load_project(tmp_path / "p.treegui", Progress())
    assert opened.options.words == ("Comment",) and conditions(opened) == conditions(again)
    assert np.array_equal(opened.leaves, again.leaves)


def test_the_commands_score_a_raw_file(tmp_path):
    table(["refund"], others=["fine"]).to_csv(tmp_path / "old.csv", index=False)
    (tmp_path / "new.csv").write_text("id,Comment\n1,REFUND?\n2,all fine\n3,\n")
    main(["train", str(tmp_path / "old.csv"), "--target", "left", "--words", "Comment", "-o", str(tmp_path / "m.json")])
    main(["predict", str(tmp_path / "m.json"), str(tmp_path / "new.csv"), "-o", str(tmp_path / "scored.csv")])
    scored = pd.read_csv(tmp_path / "scored.csv")
    assert scored["prediction"].tolist() == ["yes", "no", "no"] and scored["flag"].isna().all()


def test_contains_finds_text_anywhere_and_a_blank_gives_a_blank():
    frame = pd.DataFrame({"Note": ["Refunded", "no  REFUND", "ｒｅｆｕｎｄ", "fund", None], "n": 1, "y": list("ababa")})
    formulas = {"one": 'CONTAINS([note], "refund")', "two": 'CONTAINS([Note], "no refund") + ([Note] = "fund")'}
    made = analyse(frame, "y", derive=formulas).prepared.frame
    assert made["one"].tolist()[:4] == [True, True, True, False] and made["two"].tolist()[:4] == [0, 1, 0, 1]
    assert made.iloc[4][["one", "two"]].isna().all()
    for formula, reason in [
        ('CONTAINS([n], "1")', "column of text"),
        ("CONTAINS([Note])", "some text"),
        ('CONTAINS([Note], " ")', "some text"),
    ]:
        with pytest.raises(TreeguiError, match=reason):
            treegui.train(frame, "y", derive={"bad": formula})
