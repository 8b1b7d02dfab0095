"""Codes for missing in the window."""

import numpy as np
import pandas as pd

from tests.support import yes_or_no

OZONE = np.where(np.arange(200) % 10, 20.5 + np.arange(200) % 60, -999)
FRAME = pd.DataFrame({"Ozone": OZONE, "Alert": yes_or_no(OZONE > 50)})


def blanks(user, name="Ozone"):
    return user.session.analysis.frame[name].isna().sum()


def test_one_click_brings_a_code_back_and_undo_blanks_it_again(user):
    user.open(FRAME)
    user.predict("Alert")
    line = user.space.settings.notes.codes
    assert (line.text.text(), blanks(user)) == ("Read as blank: -999 in Ozone", 20)
    user.click(line.restore)
    assert (blanks(user), user.model.features[0].codes, line.isHidden()) == (0, (), True)
    user.menu("Undo")
    assert (blanks(user), user.model.features[0].codes, line.isHidden()) == (20, (-999,), False)


def test_each_of_several_columns_is_restored_alone_even_without_its_file(user):
    user.open(FRAME.assign(Dust=OZONE[::-1]))
    (user.folder / "table.csv").unlink()
    user.menu("-999 in Dust", user.space.settings.notes.codes.menu())
    assert (blanks(user), blanks(user, "Dust")) == (20, 0)
    columns = user.space.settings.columns
    user.menu("Keep -999 as Written", columns.menu_for(columns.names[-1]))
    assert blanks(user, "Dust") == 20
