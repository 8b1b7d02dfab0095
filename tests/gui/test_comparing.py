from PySide6.QtCore import Qt

from tests.comparing.support import experiment, helps_and_harms
from treegui.gui.pages.rules import OfferRule
from treegui.gui.shell.context import PageName


def compare(user, name, fill=lambda dialog: None):
    page = user.space.pages[PageName.DATA]
    user.turn_to(PageName.DATA)
    section = next(at for at in range(20) if (state := page.header.column_state(at)) and state.summary.name == name)
    user.fills.append(fill)
    user.menu("Compare Its Values", within=page.menu_for(section))


def test_to_pick_the_treated_group_as_the_control_swaps_the_two(user):
    user.open(experiment(effect=helps_and_harms))

    def pick_sent(dialog):
        dialog.baseline.setCurrentText("sent")
        dialog.baseline.activated.emit(dialog.baseline.currentIndex())

    compare(user, "offer", pick_sent)
    assert user.model.target.side_names == ("sent", "control")


def test_an_experiment_from_the_columns_menu_to_whom_to_treat(user):
    user.open(experiment(effect=helps_and_harms))

    def untick_spend(dialog):
        assert (dialog.baseline.value, dialog.versus.value, dialog.target.value) == ("control", "sent", "bought")
        dialog.inputs.list.findItems("spend", Qt.MatchFlag.MatchExactly)[0].setCheckState(Qt.CheckState.Unchecked)

    compare(user, "offer", untick_spend)
    assert user.model.n_leaves == 3 and user.session.options.ignore == ("spend",)
    assert user.space.top.sides.text() == "sent against control" and user.space.page is PageName.TREE
    user.turn_to(PageName.DECIDE)
    page = user.space.pages[PageName.DECIDE]
    for name, text in (("cost", "2"), ("worth", "20")):
        user.type(page.findChild(OfferRule).amounts[name], text)
    assert "for treating all" in page.listed.table.note and page.listed.chart.title == "Qini curve"
    assert page.listed.table["action"].texts == ["Treat", "Do not treat", "Do not treat"]
    user.look_at_everything()
    for _ in range(3):
        user.menu("Undo")
    assert user.session.options.compare is None and not user.told


def test_the_sample_of_two_years_leads_with_its_change(user):
    user.menu("Two years")
    user.predict("Churn")
    assert "of that comes from more rows where Contract is monthly" in user.space.tree.answer.shown.title
    user.look_at_everything()
    user.fills.append(lambda dialog: user.press("Stop comparing", dialog))
    user.click(user.space.top.sides)
    assert user.model.target.classes == ("no", "yes") and not user.told
