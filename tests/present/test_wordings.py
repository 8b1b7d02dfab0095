from treegui.model.kinds import MODEL_KINDS
from treegui.model.targets import COMPARISONS, TARGET_KINDS, DifferenceTarget
from treegui.present import kinds, targets


def test_every_kind_of_model_has_its_wording():
    assert set(kinds._WORDINGS) == set(MODEL_KINDS)


def test_every_kind_of_target_has_its_wording():
    assert set(targets._WORDINGS) == {*TARGET_KINDS, *COMPARISONS.values()} - {DifferenceTarget}
